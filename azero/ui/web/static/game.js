// Everything that changes the game or the line that is shown. No move is ever dropped here.

import { Job, ask } from "./api.js";
import { complain, sleep } from "./dom.js";
import { sceneAt } from "./scene.js";
import {
  atEnd,
  currentNode,
  finishedAt,
  isHuman,
  positionAt,
  positionOf,
  render,
  shown,
  shownNodes,
  state,
  subscribe,
  swap2Task,
  update,
} from "./store.js";
import { ROOT, edit, endOf, movesTo, newStudy, pathTo, reach } from "./tree.js";

// A reply that appears in the same instant as one's own stone is easy to miss.
const REPLY_MS = 150;
export const WATCH_MS = 500;

let queue = Promise.resolve();

/** Each change waits for the server, so they take turns: a quick second click sees the first. */
export function inTurn(change) {
  const failed = (error) => {
    complain(error);
    render();
  };
  return (...args) => (queue = queue.then(() => change(...args)).catch(failed));
}

export const analysts = (players) => players.filter((player) => player.strengths.length > 0);

/**
 * Keep a chosen player if it still suits. On another board or rule the best fit replaces a net, and
 * also a stopgap: a player that was picked only because no net was offered.
 */
function refit(choice, players, sameBoard) {
  const same = players.find((player) => player.name === choice?.player);
  const [best] = players;
  const stopgap = choice?.stopgap && !sameBoard;
  if (same && !stopgap && (sameBoard || same.kind !== "net" || same === best)) return choice;
  const level = choice?.level && best.levels.includes(choice.level) ? choice.level : best.level;
  return { player: best.name, sims: best.sims, level, stopgap: best.kind !== "net" };
}

/**
 * Have the server check a line, then add it to the study and show it. `changes` may bring another
 * study or game. The line ends early if the rule allows no more of it.
 */
export async function show(moves, changes = {}) {
  const position = positionOf(moves, changes.game ?? state.game);
  const checked = await ask("position", { ...position, cut: true });
  const { study, seats, analyst, cursor } = { ...state, cursor: Infinity, ...changes };
  const before = state.game ?? changes.game;
  const sameBoard = before.name === checked.game.name && before.rule === checked.game.rule;
  const human = (seat) => seat?.player === null;
  update({
    hint: null,
    ...changes,
    ...checked,
    tip: reach(study, ROOT, checked.moves),
    cursor: Math.min(cursor, checked.moves.length),
    seats: seats.map((seat) => (human(seat) ? seat : refit(seat, checked.players, sameBoard))),
    analyst: refit(analyst, analysts(checked.players), sameBoard),
  });
}

/** Show the position after `moves`, on the line that the study goes on with from there. */
export function showOnLine(moves, changes = {}) {
  const { study } = { ...state, ...changes };
  const line = movesTo(study, endOf(study, reach(study, ROOT, moves)));
  return show(line, { ...changes, cursor: moves.length });
}

export const movesSoFar = () => state.moves.slice(0, state.cursor);

export function computerToMove() {
  const live = state.view === "play" && atEnd() && !state.paused && !state.winner && !state.swap2;
  return live && !isHuman(state.cursor % 2);
}

export function canPlace() {
  if (state.swap2) return atEnd() && swap2Task() === "place";
  return !computerToMove() && !finishedAt(state.cursor);
}

/** Make a move for whoever is to move at the cursor. A new one starts a variation. */
export const place = inTurn((move) => {
  const { points, forbidden } = sceneAt(state.cursor);
  if (!canPlace() || !points.has(move)) return;
  const nothingElse = forbidden.length === points.size;
  if (state.cursor % 2 === 0 && forbidden.includes(move) && !nothingElse) {
    throw new Error(`${shown(move)} is forbidden for Black.`);
  }
  const studying = state.study.record !== null || state.analysing || !isHuman(state.cursor % 2);
  const paused = state.paused && studying;
  const computerReplies = !paused && !isHuman(1 - (state.cursor % 2));
  const known = state.study.nodes[currentNode()].children.some(
    (child) => state.study.nodes[child].move === move,
  );
  return (known && !computerReplies ? showOnLine : show)([...movesSoFar(), move], { paused });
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

/** The moves stay, and become a variation of whatever is played in their place. */
export const undo = inTurn(async () => {
  const ply = undoPly();
  if (ply < 0) return;
  const first = shownNodes()[ply + 1];
  await show(state.moves.slice(0, ply), { paused: state.paused || !(isHuman(0) || isHuman(1)) });
  edit(state.study, first, { takenBack: state.study.record === null });
});

/** The game before it stays among the recent ones. */
export function openStudy(study, moves, changes = {}) {
  return show(moves, { study, paused: true, swap2: null, reviewing: false, ...changes });
}

export const newGame = inTurn((changes = {}) => {
  return openStudy(newStudy(), [], { paused: false, seed: state.seed + 1, ...changes });
});

function moveCursor(ply) {
  // After an undo the line stops short, and the study knows how it went on.
  const goesOn = !state.winner && state.study.nodes[state.tip].children.length > 0;
  if (ply > state.moves.length && goesOn && !computerToMove()) {
    return show(movesTo(state.study, endOf(state.study, state.tip)), { cursor: ply });
  }
  return update({ cursor: Math.max(0, Math.min(ply, state.moves.length)), hint: null });
}

export const goTo = inTurn(moveCursor);
export const step = inTurn((plies) => moveCursor(state.cursor + plies));

function visitNode(node) {
  const ply = shownNodes().indexOf(node);
  if (ply >= 0) return moveCursor(ply);
  return showOnLine(movesTo(state.study, node), { paused: true, swap2: null });
}

export const visit = inTurn(visitNode);

/** Go to the next or the previous of the moves that were tried in place of the last one. */
export const sidestep = inTurn((places) => {
  const { nodes } = state.study;
  const fork = pathTo(state.study, currentNode()).findLast(
    (node) => node !== ROOT && nodes[nodes[node].parent].children.length > 1,
  );
  if (fork === undefined) return;
  const { children } = nodes[nodes[fork].parent];
  return visitNode(children.at((children.indexOf(fork) + places) % children.length));
});

/** Add a line from the position on the board, and show its first `plies` moves. */
export function tryLine(line, plies) {
  const [from, study] = [movesSoFar(), state.study];
  const changes = { paused: true, swap2: null, cursor: from.length + plies };
  return inTurn(() => study === state.study && show([...from, ...line], changes))();
}

/** Stop the computer, or let it play on from the position on the board. */
export const togglePause = inTurn(() => {
  if (!state.paused && atEnd()) return update({ paused: true });
  return show(movesSoFar(), { paused: false });
});

export async function hint() {
  if (!canPlace()) return;
  const position = positionAt(state.cursor);
  const { player, sims } = state.analyst;
  try {
    const found = await ask("search", { ...position, player, sims, tactics: true });
    if (JSON.stringify(position) !== JSON.stringify(positionAt(state.cursor))) return;
    update({ hint: { move: found.move, move_value: found.move_value, proof: found.proof } });
  } catch (error) {
    complain(error);
  }
}

const reply = new Job();

subscribe(() => {
  const { player, level } = state.seats[state.cursor % 2];
  const request = { ...positionAt(state.cursor), player, level, seed: state.seed };
  const think = async (signal) => {
    const delay = isHuman(0) || isHuman(1) ? REPLY_MS : WATCH_MS;
    const [{ move }] = await Promise.all([ask("move", request, signal), sleep(delay)]);
    inTurn(() => signal.aborted || show([...movesSoFar(), move], { seed: state.seed + 1 }))();
  };
  reply.follow(computerToMove() ? request : null, think, (error) => {
    complain(error);
    update({ paused: true });
  });
});
