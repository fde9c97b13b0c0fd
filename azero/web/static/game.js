// Everything that changes the game or the line that is shown. No move is ever dropped here.
//
// A move that is played for real becomes part of the game. A move that is only tried, in a loaded
// record, in the analysis or side by side, is a variation.

import { Job, ask } from "./api.js";
import { continueRecord, isFixed } from "./credits.js";
import { complain, sleep } from "./dom.js";
import { standInNotice } from "./format.js";
import { sceneAt } from "./scene.js";
import { isHuman, nameOf, playingNames, playingSeats, seatFor, wantedOf } from "./seats.js";
import {
  atEnd,
  currentNode,
  finishedAt,
  mover,
  moverAt,
  offered,
  positionAt,
  positionOf,
  render,
  rollsAt,
  shown,
  shownNodes,
  state,
  subscribe,
  swap2Task,
  update,
} from "./store.js";
import {
  HUMAN,
  ROOT,
  childOf,
  edit,
  endOf,
  inGame,
  isUntouched,
  leadsTo,
  markUntouched,
  movesTo,
  newStudy,
  pathTo,
  reach,
  setGame,
  winnerIn,
} from "./tree.js";

// A reply that appears in the same instant as one's own stone is easy to miss.
const REPLY_MS = 150;
export const WATCH_MS = 500;
const ROLL_MS = 300;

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
  return { ...seatFor(best, wantedOf(choice)), sims: best.sims, stopgap: best.kind !== "net" };
}

/** A notice for the first seat whose player the server no longer offers, if there is one. */
function missingPlayer(wanted, seats, players) {
  const side = wanted.findIndex((seat, each) => seat && seat.player !== seats[each].player);
  if (side < 0) return {};
  return { notice: standInNotice(wanted[side].player, players.find(({ name }) => name === seats[side].player)) };
}

/** Note on the nodes up to `tip` what the server said of their moves, for when another line is shown. */
function noteFacts(study, tip, { frames, winner }) {
  pathTo(study, tip).slice(1).forEach((node, ply) => {
    const facts = { side: frames?.[ply].mover, chance: frames?.[ply].rolled, took: frames?.[ply + 1].capture?.seeds };
    Object.assign(study.nodes[node], facts, { winner: node === tip && winner ? winner : undefined });
  });
}

/**
 * Have the server check a line, then add it to the study and show it. The line ends early if the
 * rule allows no more of it.
 *
 * `changes` are to the state, and may bring another study or game. These keys are not:
 * - `played` makes the line the game.
 * - `by` names who has just played its last move.
 * - `unasked` says that the computer made this change, so it is none of the user's work.
 * - `sameSeats` keeps the players in the menus although the board is another.
 */
export async function show(moves, { played, by, unasked, sameSeats, ...changes } = {}) {
  const position = positionOf(moves, changes.game ?? state.game);
  const checked = await ask("position", { ...position, cut: true });
  const { study, seats: wanted, analyst, cursor } = { ...state, cursor: Infinity, ...changes };
  const before = state.game ?? changes.game;
  const sameBoard = before.name === checked.game.name && before.rule === checked.game.rule;
  const keepsSeats = sameBoard || sameSeats;
  const seats = wanted.map((seat) => (seat?.player === null ? seat : refit(seat, checked.players, keepsSeats)));
  const staysUntouched = unasked && isUntouched(study) && !study.record;
  const tip = reach(study, ROOT, checked.moves);
  noteFacts(study, tip, checked);
  if (played && !isFixed(study)) {
    setGame(study, tip);
    if (by) {
      edit(study, tip, { by });
      study.players ??= playingNames();
    }
  }
  if (staysUntouched) markUntouched(study);
  update({
    hint: null,
    reviewing: state.reviewing && sameBoard && tip === state.tip,
    ...changes,
    ...checked,
    ...(keepsSeats && !study.players ? missingPlayer(wanted, seats, checked.players) : {}),
    tip,
    cursor: Math.min(cursor, checked.moves.length),
    seats,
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

/** Whether the user is looking at lines, and not playing. */
const studying = () => state.view !== "play" || (state.paused && (state.analysing || isFixed(state.study)));

/** It also makes both sides' rolls. */
export function computerToMove() {
  const live = state.view === "play" && atEnd() && !state.paused && !state.winner && !state.swap2;
  return live && (rollsAt(state.cursor) || !isHuman(mover()));
}

export function canPlace() {
  if (state.swap2) return atEnd() && swap2Task() === "place";
  return !computerToMove() && !finishedAt(state.cursor) && !rollsAt(state.cursor);
}

export const canRoll = () => rollsAt(state.cursor) && !computerToMove();

/** Note how swap2 stands before the human acts in it, so that Undo can return there. */
export function noteSwap2Step() {
  const { study, swap2, seats, tip } = state;
  if (swap2) study.swap2Steps.push({ node: tip, swap2, seats });
}

/** The user's own unfinished record goes on from anywhere, and one without names from its end. */
function canContinueRecord() {
  const { study } = state;
  return isFixed(study) && study.record.isOpen && (study.players !== null || leadsTo(study, study.end, currentNode()));
}

/** Make a move for whoever is to move at the cursor. */
export const place = inTurn((move) => {
  const { points, forbidden } = sceneAt(state.cursor);
  if (!canPlace() || !points.has(move)) return;
  const nothingElse = forbidden.length === points.size;
  if (mover() === 0 && forbidden.includes(move) && !nothingElse) {
    throw new Error(`${shown(move)} is forbidden for Black.`);
  }
  noteSwap2Step();
  return advance(move);
});

const askRoll = (signal) => ask("roll", { ...positionAt(state.cursor), seed: state.seed }, signal);

/** Roll at the cursor, where the game is not being played on. */
export const roll = inTurn(async () => {
  if (!canRoll()) return;
  const { move } = await askRoll();
  state.seed += 1;
  return advance(move);
});

/** Go on from the cursor with a move or a roll that the user has asked for. */
function advance(move) {
  const [{ study }, side] = [state, mover()];
  const isOwnNextMove = state.view === "play" && currentNode() === study.end && (isHuman(side) || !study.players);
  if (isOwnNextMove && study.players && canContinueRecord()) continueRecord(study);
  const paused = state.paused && (studying() || !isHuman(side));
  const played = !isFixed(study) && (state.swap2 !== null || (state.view === "play" && (!paused || isOwnNextMove)));
  const computerReplies = state.view === "play" && !paused && !isHuman(1 - side);
  const known = childOf(study, currentNode(), move);
  const retraces = known !== undefined && !computerReplies && (!played || inGame(study, known));
  const moves = [...movesSoFar(), move];
  const setsUp = state.swap2 !== null || (paused && !study.players);
  const by = setsUp || rollsAt(state.cursor) ? null : HUMAN;
  return retraces ? showOnLine(moves, { paused }) : show(moves, { paused, played, by });
}

/** The last ply at which the human had a choice; in a study, just the last ply. -1 if there is none. */
function undoPly() {
  let last = state.cursor - 1;
  const isReply = (ply) => !isHuman(moverAt(ply)) && isHuman(1 - moverAt(ply));
  while (last >= 0 && (isReply(last) || rollsAt(last)) && !studying()) last -= 1;
  return last;
}

const undoesSwap2 = () => !studying() && (state.swap2 !== null || undoPly() < state.study.opening);
export const canUndo = () => (undoesSwap2() ? state.study.swap2Steps.length > 0 : undoPly() >= 0);

/** The moves stay, and become a variation of whatever is played in their place. */
export const undo = inTurn(async () => {
  const { study } = state;
  if (!canUndo()) return;
  if (undoesSwap2()) {
    const { node, swap2, seats } = study.swap2Steps.at(-1);
    await show(movesTo(study, node), { swap2, seats, paused: false, notice: "", played: true });
    study.swap2Steps.pop();
    Object.assign(study, { redo: null, players: null });
    return update({});
  }
  const paused = studying() ? state.paused : !(isHuman(0) || isHuman(1));
  return show(state.moves.slice(0, undoPly()), { paused, played: !studying() });
});

/** Show the end of a study's game. The game before it stays among the recent ones. */
export async function openStudy(study, changes = {}) {
  const fresh = { paused: true, swap2: null, reviewing: false, notice: "" };
  await show(movesTo(study, study.end), { study, ...fresh, ...changes });
  if (!study.players || !goesOn(study)) return;
  // The menus show the players of a game that is taken up again.
  const inMenu = ({ player, level }, side) =>
    seatFor(offered(player), offered(player)?.levels.length ? level : state.seats[side].wanted);
  update({ seats: playingSeats().map(inMenu) });
}

export const goesOn = (study) => !winnerIn(study, study.end) && (!isFixed(study) || study.record.isOpen);

/** A new study, whose game begins with these moves. */
export function studyOf(moves) {
  const study = newStudy();
  setGame(study, reach(study, ROOT, moves));
  return study;
}

export const newGame = inTurn((changes = {}) => {
  const { setup, game, seats } = { ...state, ...changes };
  const oneHuman = seats.filter((seat) => seat.player === null).length === 1;
  const { connect } = setup.games.find(({ name }) => name === game.name) ?? game;
  const swap2 = setup.swap2 && oneHuman && connect >= 4 ? { humanOpens: setup.human === 0, more: false } : null;
  return openStudy(newStudy(), { paused: false, swap2, seed: state.seed + 1, ...changes });
});

/** The end of the line that is shown, which after an undo lies beyond its last move. */
function fullEnd() {
  const { study, tip, winner, swap2 } = state;
  if (winner || swap2) return tip;
  return tip === study.end ? (study.redo ?? tip) : endOf(study, tip);
}

export const lineGoesOn = () => fullEnd() !== state.tip;

function moveCursor(ply) {
  if (ply > state.moves.length && lineGoesOn() && !computerToMove()) {
    // Stepping forward through moves that were taken back puts them back into the game.
    return show(movesTo(state.study, fullEnd()), { cursor: ply, played: state.tip === state.study.end });
  }
  return update({ cursor: Math.max(0, Math.min(ply, state.moves.length)), hint: null });
}

export const goTo = inTurn(moveCursor);
export const step = inTurn((plies) => moveCursor(state.cursor + plies));

function visitNode(node) {
  const ply = shownNodes().indexOf(node);
  if (ply >= 0) return moveCursor(ply);
  if (state.swap2) return;
  return showOnLine(movesTo(state.study, node), { paused: true });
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

/** Add a line from the position on the board, as a variation, and show its first `plies` moves. */
export function tryLine(line, plies) {
  const [from, study] = [movesSoFar(), state.study];
  const changes = { paused: true, cursor: from.length + plies };
  return inTurn(() => study === state.study && !state.swap2 && show([...from, ...line], changes))();
}

/** Stop the computer, or let it play on from the position on the board. */
export const togglePause = inTurn(() => {
  if (!state.paused && atEnd()) return update({ paused: true });
  if (canContinueRecord()) continueRecord(state.study);
  return show(movesSoFar(), { paused: false, played: true, notice: "" });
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

/** The game waits. The reason stays as a notice, which on a phone may be below the screen. */
export function playerFailed(error) {
  complain(error);
  update({ paused: true, swap2: null, notice: error.message });
}

const reply = new Job();

subscribe(() => {
  const seat = playingSeats()[mover()];
  const { player, level } = seat;
  const request = { ...positionAt(state.cursor), player, level, seed: state.seed };
  const think = async (signal) => {
    const rolls = rollsAt(state.cursor);
    const followsRoll = state.cursor > 0 && rollsAt(state.cursor - 1); // which must be seen first
    const delay = followsRoll || !(isHuman(0) || isHuman(1)) ? WATCH_MS : rolls ? ROLL_MS : REPLY_MS;
    const [{ move }] = await Promise.all([rolls ? askRoll(signal) : ask("move", request, signal), sleep(delay)]);
    const made = { played: true, by: rolls ? null : nameOf(seat), unasked: true };
    inTurn(() => signal.aborted || show([...movesSoFar(), move], { seed: state.seed + 1, ...made }))();
  };
  reply.follow(computerToMove() ? request : null, think, playerFailed);
});
