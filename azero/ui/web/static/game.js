// Everything that changes the game: the human's moves, the computer's, undo and new games.

import { Job, checkPosition, search } from "./api.js";
import { complain } from "./dom.js";
import { sceneAt } from "./scene.js";
import {
  atEnd,
  finishedAt,
  isHuman,
  positionAt,
  shown,
  state,
  subscribe,
  swap2Task,
  update,
} from "./store.js";

// A reply that appears in the same instant as one's own stone is easy to miss.
const REPLY_MS = 150;
const WATCH_MS = 500;

let queue = Promise.resolve();

/** Each change waits for the server, so they take turns: a quick second click sees the first. */
export function inTurn(change) {
  return (...args) => (queue = queue.then(() => change(...args)).catch(complain));
}

export const analysts = (players) => players.filter((player) => player.strengths.length > 0);
const usual = ({ name, sims }) => ({ player: name, sims });

/**
 * Keep a chosen player if it still suits. On another board or rule the best fit replaces a net, and also
 * a stopgap: a player that was picked only because no net was offered.
 */
function refit(choice, players, sameBoard) {
  const same = players.find((player) => player.name === choice?.player);
  const best = players[0];
  const stopgap = choice?.stopgap && !sameBoard;
  if (same && !stopgap && (sameBoard || same.kind !== "net" || same === best)) return choice;
  return { ...usual(best), stopgap: best.kind !== "net" };
}

/** Have the server check a position, then show it. */
export async function show(position, changes = {}) {
  const checked = await checkPosition(position);
  const { seats, analyst, game } = { ...state, ...changes };
  const sameBoard = game?.name === checked.game.name && game.rule === checked.game.rule;
  const human = (seat) => seat?.player === null;
  update({
    cursor: checked.moves.length,
    hint: null,
    ...changes,
    ...checked,
    seats: seats.map((seat) => (human(seat) ? seat : refit(seat, checked.players, sameBoard))),
    analyst: refit(analyst, analysts(checked.players), sameBoard),
  });
}

export function computerToMove() {
  const live = state.view === "play" && atEnd() && !state.paused && !state.winner && !state.swap2;
  return live && !isHuman(state.cursor % 2);
}

export function canPlace() {
  if (state.swap2) return atEnd() && swap2Task() === "place";
  return !computerToMove() && !finishedAt(state.cursor);
}

/** Make a move for whoever is to move at the cursor. Later moves are dropped. */
export const place = inTurn(async (move) => {
  const { points, forbidden } = sceneAt(state.cursor);
  if (!canPlace() || !points.has(move)) return;
  const nothingElse = forbidden.length === points.size;
  if (state.cursor % 2 === 0 && forbidden.includes(move) && !nothingElse) {
    throw new Error(`${shown(move)} is forbidden for Black.`);
  }
  const paused = state.paused && (state.record !== null || !isHuman(state.cursor % 2));
  await show(positionAt(state.cursor, move), { paused });
});

/** The last ply at which the human was to move, or just the last ply; -1 if there is none. */
export function undoPly() {
  if (state.swap2) return -1;
  const last = state.cursor - 1;
  const computerReplies = state.view === "play" && !state.paused;
  return computerReplies && last >= 0 && !isHuman(last % 2) && isHuman(1 - (last % 2))
    ? last - 1
    : last;
}

export const undo = inTurn(async () => {
  const ply = undoPly();
  if (ply < 0) return;
  await show(positionAt(ply), { paused: state.paused || !(isHuman(0) || isHuman(1)) });
});

export const newGame = inTurn((changes = {}, swap2 = null) => {
  const fresh = { paused: false, record: null, swap2, seed: state.seed + 1000 };
  return show({ ...positionAt(0), ...changes }, fresh);
});

/** Show a position to study. The computer waits until it is told to go on. */
export const study = inTurn((position, record = null) => {
  return show(position, { paused: true, record, swap2: null });
});

function moveCursor(ply) {
  update({ cursor: Math.max(0, Math.min(ply, state.moves.length)), hint: null });
}

export const goTo = inTurn(moveCursor);
export const step = inTurn((plies) => moveCursor(state.cursor + plies));

/** Stop the computer, or let it play on from the position on the board. */
export const togglePause = inTurn(() => {
  if (!state.paused && atEnd()) return update({ paused: true });
  return show(positionAt(state.cursor), { paused: false, record: null });
});

export const setSeats = inTurn((seats) => update({ seats, record: null, swap2: null }));

export async function hint() {
  if (!canPlace()) return;
  const position = positionAt(state.cursor);
  const { player, sims } = state.analyst;
  try {
    const { move, value, proof } = await search({ ...position, player, sims, tactics: true });
    if (JSON.stringify(position) !== JSON.stringify(positionAt(state.cursor))) return;
    update({ hint: { move, value, proof } });
  } catch (error) {
    complain(error);
  }
}

const reply = new Job();

subscribe(() => {
  const { player, sims } = state.seats[state.cursor % 2];
  const request = { ...positionAt(state.cursor), player, sims, seed: state.seed + state.cursor };
  const think = async (signal) => {
    const delay = isHuman(0) || isHuman(1) ? REPLY_MS : WATCH_MS;
    const pause = new Promise((resolve) => setTimeout(resolve, delay));
    const [{ move }] = await Promise.all([search(request, signal), pause]);
    inTurn(() => signal.aborted || show(positionAt(state.cursor, move)))();
  };
  reply.follow(computerToMove() ? request : null, think, (error) => {
    complain(error);
    update({ paused: true });
  });
});
