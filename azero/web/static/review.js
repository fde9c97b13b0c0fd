// Review: marks each side's mistakes and missed wins in the study, and steps from one to the next.

import { $, complain, html, setChildren } from "./dom.js";
import { inTurn, show, visit } from "./game.js";
import { followTheBoard, judgements } from "./searches.js";
import { shown, shownNodes, sideName, state, subscribe, update } from "./store.js";
import { edit, inGame, pathTo, reach, sideOf } from "./tree.js";

/** By ply, the review of the move that led there: {mark, verdict, better}, or nothing. */
export const reviews = () => shownNodes().map((node) => state.study.nodes[node].review);

/** The plies after a bad move, whether the review found it or a loaded file said so. */
export function markedPlies() {
  return shownNodes().flatMap((node, ply) => (isMarked(node) ? [ply] : []));
}

const isMarked = (node) => state.study.nodes[node].review || state.study.nodes[node].bad;

/** The nodes of the line that was last reviewed, or else of the game. */
const reviewedLine = () => pathTo(state.study, state.study.reviewed ?? state.study.end);

function markTheLine(found) {
  const [{ study }, nodes] = [state, shownNodes()];
  for (let ply = study.record?.setUp ?? 0; ply < state.moves.length; ply++) {
    const { mark, verdict, better, better_chances } = found[ply] ?? {};
    edit(study, nodes[ply + 1], { review: mark ? { mark, verdict, better } : null });
    if (!mark) continue;
    const line = pathTo(study, reach(study, nodes[ply], better)).slice(ply + 1);
    line.forEach((node, step) => edit(study, node, { chance: better_chances[step] }));
  }
  study.reviewed = state.tip;
  update({ reviewing: false, cursor: markedPlies()[0] ?? state.cursor });
}

const finish = inTurn(() => {
  const { found, next } = judgements();
  if (state.reviewing && !next) markTheLine(found);
});

function summary(side) {
  const own = reviewedLine().filter((node, ply) => sideOf(state.study, node, ply) === side);
  const counts = ["mistake", "missed win"].map((kind) => {
    const number = own.filter((node) => state.study.nodes[node].review?.mark === kind).length;
    return `${number} ${kind}${number === 1 ? "" : "s"}`;
  });
  return html("span", {}, `${sideName(side)}: ${counts.join(", ")}`);
}

/** Which line the counts are about, unless that is the whole game. */
function scope() {
  const { study } = state;
  if (study.reviewed === study.end) return [];
  const plies = reviewedLine().length - 1;
  return [html("small", {}, inGame(study, study.reviewed) ? `Up to move ${plies}:` : "In the variation that was reviewed:")];
}

function finding() {
  const review = reviews()[state.cursor];
  if (!review) return [];
  const { mark, better } = review;
  const played = `${state.cursor}. ${shown(state.moves[state.cursor - 1])}`;
  const verdict = mark === "mistake" ? "is a mistake. Better:" : "misses a win:";
  const name = html("b", { class: "mark" }, played);
  if (better.length === 0) return [html("span", {}, name, `: ${review.verdict}`)];
  const button = html("button", { id: "better", title: "Show that line" }, shown(better[0]));
  return [html("span", {}, name, ` ${verdict}`), button];
}

function progress() {
  const judgedMoves = judgements().found.filter(Boolean).length;
  return [`Reviewing: ${Math.min(judgedMoves, state.moves.length)} of ${state.moves.length} moves`];
}

/** From a variation, the steps go on from the move that it replaced. */
function nearestMarks() {
  const line = reviewedLine();
  const fork = shownNodes().findIndex((node, ply) => node !== line[ply]);
  const here = fork < 0 ? state.cursor : Math.min(fork, state.cursor);
  return { previous: line.slice(0, here).findLast(isMarked), next: line.slice(here + 1).find(isMarked) };
}

const canReview = () => state.moves.length > 0 && !state.reviewing && state.swap2 === null;

subscribe(() => {
  if (state.reviewing && !judgements().next) finish();
  const { reviewed } = state.study;
  const counts = state.reviewing ? progress() : reviewed ? [...scope(), ...[0, 1].map(summary)] : [];
  $("#review-summary").replaceChildren(...counts);
  setChildren($("#finding"), [state.cursor, reviews()[state.cursor], state.fromBottom], finding());
  $("#review").disabled = !canReview();
  $("#next-mark").disabled = nearestMarks().next === undefined;
  $("#previous-mark").disabled = nearestMarks().previous === undefined;
});

followTheBoard((error) => {
  if (!state.reviewing) return;
  complain(error);
  update({ reviewing: false });
});

const showBetter = inTurn(() => {
  const { cursor, moves } = state;
  const better = reviews()[cursor]?.better;
  if (better) return show([...moves.slice(0, cursor - 1), ...better], { cursor, paused: true });
});

// In turn, or a line that is still on its way would end the review as it arrived.
const start = inTurn(() => canReview() && update({ analysing: true, reviewing: true, paused: true }));

$("#review").addEventListener("click", () => start());
$("#finding").addEventListener("click", ({ target }) => target.matches("button") && showBetter());
$("#next-mark").addEventListener("click", () => visit(nearestMarks().next));
$("#previous-mark").addEventListener("click", () => visit(nearestMarks().previous));
