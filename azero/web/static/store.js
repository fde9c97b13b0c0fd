// The page's state. It lives in sessionStorage, which survives a reload and belongs to one tab.

import { ROOT, newStudy, pathTo, restored } from "./tree.js";

const STORAGE_KEY = "azero-study";

export const state = {
  setup: null, // the server's answer to /api/setup
  online: true, // whether the server answers

  study: newStudy(), // the game and all its variations; see tree.js
  tip: ROOT, // the last node of the line that is shown
  cursor: 0, // how many of that line's moves the board shows

  // The server's answer to /api/position, for that line:
  game: null, // {name, width, height, rule, ...}; the rule is null unless it is gomoku
  moves: [], // such as "h8"
  frames: null, // for each ply {picture, labels, mover, points, lead, is_roll, rolled}, unless it is gomoku
  winner: null,
  margin: 0, // the winner's, in a game that has a score
  winning_line: [],
  foul: null, // what Black's last move lost by, in renju
  forbidden_by_ply: null, // in renju
  players: [], // those offered for this game

  seats: [], // Black and White in the menus, for the next game. See seats.js
  paused: false,
  swap2: null, // {humanOpens, more} during that opening; `more` once two more stones were chosen
  fromBottom: false, // how rows are shown and typed. The state always counts them from the top
  seed: 0,
  notice: "", // what the user must not miss. It stays until the next game, or Play on
  hint: null, // {move, move_value, proof}
  view: "play",
  analysing: false,
  reviewing: false, // until a review has marked the line that is shown
  overlay: "visits",
  analyst: null, // {player, sims}
  compare: { rollout: 10000, net: 400, tactics: false, seed: 0 },
};

const listeners = [];

export const subscribe = (listener) => listeners.push(listener);

/** Draw everything from the state. That also puts back a menu whose change has failed. */
export function render() {
  if (state.game) for (const listener of listeners) listener();
}

export function update(changes) {
  Object.assign(state, changes);
  render(); // first, since storing the game among the recent ones may give it a new id
  try {
    if (state.game) sessionStorage.setItem(STORAGE_KEY, JSON.stringify(state));
  } catch {
    // Storage is full or switched off. The game goes on, but will not survive a reload.
  }
}

/** The state before the reload, or null. */
export function savedState() {
  try {
    const saved = JSON.parse(sessionStorage.getItem(STORAGE_KEY));
    return saved && { ...saved, study: restored(saved.study) };
  } catch {
    return null;
  }
}

/** The study's node for each ply of the line that is shown. */
export const shownNodes = () => pathTo(state.study, state.tip);
export const currentNode = () => shownNodes()[state.cursor];
export const atEnd = () => state.cursor === state.moves.length;

/** The side that is to move after `ply` moves. Only gomoku has no frames, and it alternates. */
export const moverAt = (ply) => state.frames?.[ply].mover ?? ply % 2;
export const mover = () => moverAt(state.cursor);

/** Whether chance decides after `ply` moves. The mover is then the side whose roll it is. */
export const rollsAt = (ply) => state.frames?.[ply].is_roll ?? false;

/** The last ply before `ply` at which a player chose the move; -1 if there is none. */
export const lastChoice = (ply) => state.moves.slice(0, ply).findLastIndex((_, at) => !rollsAt(at));

/** Who has won after `ply` moves, or "draw"; else null. A game may have gone on after a foul. */
export function winnerAt(ply) {
  if (ply === state.moves.length) return state.winner;
  const fouled = ply > 0 && moverAt(ply - 1) === 0 && state.forbidden_by_ply?.[ply - 1].includes(state.moves[ply - 1]);
  return fouled ? "white" : null;
}

export const finishedAt = (ply) => winnerAt(ply) !== null;
export const offered = (name) => state.players.find((player) => player.name === name);

export const hasXAndO = () => state.game.name === "tictactoe";
export const sideName = (side) => (hasXAndO() ? ["X", "O"] : ["Black", "White"])[side];

export const rowsFromBottom = () => state.fromBottom && state.game.rule !== null;

/** A move's name as it is shown. */
export function shown(move) {
  if (!rowsFromBottom() || move === "pass") return move;
  return `${move[0]}${state.game.height + 1 - Number(move.slice(1))}`;
}

/** What the human has to do in the swap2 opening: place, choose or wait. Null outside it. */
export function swap2Task() {
  if (!state.swap2) return null;
  const { humanOpens, more } = state.swap2;
  const stones = state.moves.length;
  const openersTurn = stones < 3 || stones === 5;
  if (openersTurn !== humanOpens) return "wait";
  return stones < 3 || (more && stones < 5) ? "place" : "choose";
}

/** The position after `moves`, as the server takes it. */
export function positionOf(moves, { name, rule } = state.game) {
  const doubt = state.study.record?.ruleKnown === false ? { rule_known: false } : {};
  return { game: name, rule, position: moves.join(" "), ...doubt };
}

export const positionAt = (ply) => positionOf(state.moves.slice(0, ply));
