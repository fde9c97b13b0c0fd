// Who makes the next moves.
//
// A seat is {player, level}, where a null player is the human. The menus hold two, for the next
// game. A game keeps its own players from its first move, by the names that a record gives them.

import { offered, state } from "./store.js";
import { HUMAN } from "./tree.js";

export const YOU = { player: null, level: null };

/** As the command line would write it. */
export const nameOf = ({ player, level }) => (player === null ? HUMAN : (offered(player).names[level] ?? player));

const levelIn = (name) => name?.match(/[:,]level=(\w+)/)?.[1];
const withoutOptions = (name) => name.replace(/:\w+=[^:]*$/, "");

/** The seat that goes by that name, if the server offers one. */
export function seatNamed(name) {
  if (name === HUMAN) return YOU;
  const level = levelIn(name);
  // A level replaces a player's own budget, so several may fit. The plainest says best what it is.
  const [plainest] = state.players.filter(({ names }) => names[level] === name).sort((a, b) => a.name.length - b.name.length);
  if (plainest) return { player: plainest.name, level };
  return offered(name) && { player: name, level: null };
}

/**
 * A seat for one of the server's players, or without one for the human. It remembers the level that
 * is `wanted`, also while its player has no levels.
 */
export function seatFor(player, wanted) {
  const level = wanted && player?.levels.includes(wanted) ? wanted : (player?.level ?? null);
  return { player: player?.name ?? null, level, wanted };
}

/** The level that the user has asked of a seat, in its menu or on the command line. */
export const wantedOf = (seat) => seat?.wanted ?? levelIn(seat?.player);

function standIn(name) {
  const kin = state.players.find((each) => withoutOptions(each.name) === withoutOptions(name));
  return seatFor(offered(withoutOptions(name)) ?? kin ?? state.players[0], levelIn(name));
}

/** Black's and White's seats in the game on the board. */
export const playingSeats = () => state.study.players?.map((name) => seatNamed(name) ?? standIn(name)) ?? state.seats;

export const playingNames = () => playingSeats().map(nameOf);
export const isHuman = (side) => playingSeats()[side].player === null;
