// The page's state. It lives in sessionStorage, which survives a reload and belongs to one tab.

const STORAGE_KEY = "azero";

export const state = {
  setup: null, // the server's answer to /api/setup

  // The server's answer to /api/position:
  game: null, // {name, width, height, rule, ...}; the rule is null unless it is gomoku
  moves: [], // such as "h8"
  frames: null, // for each ply {picture, points}, unless it is gomoku
  winner: null,
  winning_line: [],
  foul: null, // what Black's last move lost by, in renju
  forbidden_by_ply: null, // in renju
  players: [], // those offered for this game

  cursor: 0, // how many of the moves the board shows
  seats: [], // Black's and White's {player, sims}; a null player is the human
  paused: false,
  record: null, // {black, white, note, pick, ruleKnown} while a loaded game is shown
  swap2: null, // {humanOpens, more} during that opening; `more` once two more stones were chosen
  fromBottom: false, // how rows are shown and typed. The state always counts them from the top
  seed: 0,
  hint: null, // {move, value, proof}
  view: "play",
  analysing: false,
  overlay: "visits",
  analyst: null, // {player, sims}
  compare: { rollout: 10000, net: 400, tactics: false, seed: 0 },
};

const listeners = [];

export const subscribe = (listener) => listeners.push(listener);

export function update(changes) {
  Object.assign(state, changes);
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(state));
  } catch {
    // Storage is full or switched off. The game goes on, but will not survive a reload.
  }
  for (const listener of listeners) listener();
}

/** The state before the reload, unless the server has since started with other arguments. */
export function savedState(setup) {
  try {
    const saved = JSON.parse(sessionStorage.getItem(STORAGE_KEY));
    return saved.setup.launch === setup.launch ? saved : null;
  } catch {
    return null;
  }
}

export const atEnd = () => state.cursor === state.moves.length;

/** Who has won after `ply` moves, or "draw"; else null. A game may have gone on after a foul. */
export function winnerAt(ply) {
  if (ply === state.moves.length) return state.winner;
  const fouled = ply % 2 === 1 && state.forbidden_by_ply?.[ply - 1].includes(state.moves[ply - 1]);
  return fouled ? "white" : null;
}

export const finishedAt = (ply) => winnerAt(ply) !== null;
export const isHuman = (side) => state.seats[side].player === null;
export const offered = (name) => state.players.find((player) => player.name === name);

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

/** The position after `ply` moves and then `more`, as the server takes it. */
export function positionAt(ply, more = "") {
  const { name, rule } = state.game;
  const moves = [...state.moves.slice(0, ply), more].filter(Boolean);
  const doubt = state.record?.ruleKnown === false ? { rule_known: false } : {};
  return { game: name, rule, position: moves.join(state.frames ? " " : ""), ...doubt };
}
