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
  players: [], // those offered for this game

  cursor: 0, // how many of the moves the board shows
  seats: [], // Black's and White's {player, sims}; a null player is the human
  paused: false,
  record: null, // {black, white, note, index} while a loaded game is shown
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
export const finishedAt = (ply) => ply === state.moves.length && state.winner !== null;
export const isHuman = (side) => state.seats[side].player === null;
export const offered = (name) => state.players.find((player) => player.name === name);

/** The position after `ply` moves and then `more`, as the server takes it. */
export function positionAt(ply, more = "") {
  const { name, rule } = state.game;
  const moves = [...state.moves.slice(0, ply), more].filter(Boolean);
  return { game: name, rule, position: moves.join(state.frames ? " " : "") };
}
