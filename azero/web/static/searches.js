// The searches behind the analysis. One goes back through the game, judging each move. Another
// searches the position on the board, ever more deeply.

import { Job, ask } from "./api.js";
import { finishedAt, moverAt, positionAt, render, rollsAt, state, subscribe } from "./store.js";

const MOST_KEPT = 2000;
const DEEPER = 4; // times the simulations of the search before

const judged = new Map(); // by request, oldest first
const deepest = new Map(); // likewise: {analysis, done}
let failure = null; // {key, message}, for the position whose search failed

export const active = () => state.analysing && state.view === "play";

function keep(results, request, result) {
  results.set(JSON.stringify(request), result);
  if (results.size > MOST_KEPT) results.delete(results.keys().next().value);
  render();
}

function requestAt(ply) {
  const { player, sims } = state.analyst;
  return { ...positionAt(ply), player, sims, tactics: sims !== 0 };
}

/**
 * By ply, the server's judgements as far back as they are known. `next` is the route and the
 * request for the first that is not.
 */
export function judgements() {
  const found = [];
  // A roll is not judged, and what came of it says nothing of the position before it.
  const about = (ply) => (rollsAt(ply) ? requestAt(ply) : { ...requestAt(ply), played: state.moves[ply], after: found[ply + 1]?.standing });
  const known = (request) => judged.get(JSON.stringify(request));
  for (let ply = state.moves.length; ply >= 0; ply--) {
    if (finishedAt(ply)) continue;
    found[ply] = known(about(ply));
    if (!found[ply]) return { found, next: ["review", about(ply)] };
  }
  if (!state.reviewing) return { found, next: null };

  // A review also looks more closely at the worst moves of a game that slipped away.
  const values = found.flatMap((each, ply) => (each.played ? [[ply, each.standing.value, each.played_value]] : []));
  const worst = { ...positionAt(state.moves.length), values };
  if (!known(worst)) return { found, next: ["worst", worst] };
  for (const request of known(worst).plies.map((ply) => ({ ...about(ply), closer: true, ply }))) {
    if (!known(request)) return { found, next: ["review", request] };
    if (known(request).mark) found[request.ply] = known(request);
  }
  return { found, next: null };
}

async function judgeGame(signal) {
  for (let next; !signal.aborted && (next = judgements().next); ) {
    const [route, request] = next;
    keep(judged, request, await ask(route, request, signal));
  }
}

async function deepen(signal) {
  const request = requestAt(state.cursor);
  let { analysis, done } = deepest.get(JSON.stringify(request)) ?? {};
  while (!done) {
    const most = state.setup.max_sims;
    const sims = analysis ? Math.min(most, DEEPER * analysis.simulations) : request.sims;
    analysis = await ask("search", { ...request, sims }, signal);
    const cutShort = analysis.simulations < (sims ?? 1) || analysis.simulations === 0;
    done = cutShort || analysis.proof !== null || sims === most;
    keep(deepest, request, { analysis, done });
  }
}

/** What the deepening search has proven there, or what follows from a proof one move away. */
export function deepProofAt(ply) {
  const proofAt = (at) => deepest.get(JSON.stringify(requestAt(at)))?.analysis.proof;
  const keepsTurn = (at) => moverAt(at) === moverAt(at + 1);
  if (ply > 0 && proofAt(ply - 1) === "loss") return keepsTurn(ply - 1) ? "loss" : "win";
  if (ply < state.moves.length && !rollsAt(ply) && proofAt(ply + 1) === (keepsTurn(ply) ? "win" : "loss")) return "win";
  return proofAt(ply);
}

/** {analysis, done, error} for the position on the board. A proof from later in the game counts. */
export function searchAtCursor() {
  if (!active() || finishedAt(state.cursor)) return { done: true };
  const key = JSON.stringify(requestAt(state.cursor));
  const [own, carried] = [deepest.get(key), judgements().found[state.cursor]?.analysis];
  if (carried?.proof && !own?.analysis.proof) return { analysis: carried, done: true };
  return own ?? { analysis: carried, error: failure?.key === key ? failure.message : null };
}

const [gameJob, cursorJob] = [new Job(), new Job()];

/** `onFailure` is told if the game cannot be gone through. */
export function followTheBoard(onFailure) {
  subscribe(() => {
    const wanted = active() && !finishedAt(state.cursor);
    const key = JSON.stringify(requestAt(state.cursor));
    cursorJob.follow(wanted ? key : null, deepen, ({ message }) => {
      failure = { key, message };
      render();
    });
    const line = [requestAt(state.moves.length), state.reviewing];
    gameJob.follow(active() ? line : null, judgeGame, onFailure);
  });
}
