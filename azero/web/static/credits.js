// Whose game it is. Names and a result belong to the moves that those players made.

import { COLOURS, levelLabel, playerLabel } from "./format.js";
import { playingNames, seatNamed } from "./seats.js";
import { offered, sideName, state } from "./store.js";
import { HUMAN, edit, leadsTo, pathTo, sideOf, winnerIn } from "./tree.js";

const CHANGE = /, from move (\d+) /; // between the names of two players who shared a side
const UNKNOWN = "unknown";

/** Whether the game was loaded, and must stay as it is while other lines are tried. */
export const isFixed = ({ record }) => record !== null && !record.continued;

/** The record's {black, white, result}, as far as they are still true of the study's game. */
export function recordCredits(study) {
  const { record, end } = study;
  const theirs = isFixed(study) && leadsTo(study, end, record.end);
  if (!theirs) return { black: "", white: "", result: null };
  return { black: record.black, white: record.white, result: end === record.end ? record.result : null };
}

/**
 * Who has played that side up to `node`, as a list of {name, from}, with the number of the move at
 * which each took over. If the game goes on, the last is whoever plays next.
 *
 * The moves before anyone has played are a given opening. A later move without a player is one that
 * the user has pasted or tried.
 */
export function stints(side, node = state.study.end) {
  const { study } = state;
  const [path, found] = [pathTo(study, node), []];
  const add = (name, from) => name === found.at(-1)?.name || found.push({ name, from });
  let begun = false;
  path.forEach((at, number) => {
    const { by, chance } = study.nodes[at];
    if (chance) return;
    begun ||= by !== undefined;
    if (begun && sideOf(study, at, number) === side) add(by ?? HUMAN, number);
  });
  if (!winnerIn(study, node)) add(playingNames()[side], path.length);
  if (found.length === 0) add(study.players?.[side] ?? playingNames()[side], 1);
  return found;
}

const writeStints = (list) => list.map(({ name, from }, index) => (index ? `, from move ${from} ${name}` : name)).join("");

function readStints(text) {
  const parts = [1, ...text.split(CHANGE)];
  return parts.flatMap((name, index) => (index % 2 ? [{ name: name || UNKNOWN, from: Number(parts[index - 1]) }] : []));
}

/** If a record is of the user's own game, the names of those who would play on; else null. */
export function ownPlayers({ black, white }) {
  const sides = [black, white].map(readStints);
  return sides.flat().some(({ name }) => name === HUMAN) ? sides.map((list) => list.at(-1).name) : null;
}

/** From here on the record is a game like any other, and each of its moves knows its player. */
export function continueRecord(study) {
  const { record } = study;
  record.continued = true;
  if (!ownPlayers(record)) return;
  const sides = [record.black, record.white].map(readStints);
  pathTo(study, record.end).forEach((node, number) => {
    const stint = sides[sideOf(study, node, number)].findLast(({ from }) => from <= number);
    if (stint) edit(study, node, { by: stint.name });
  });
}

/** The side that the user has played in the game, and nobody else, against the computer; else -1. */
export function yourSideInGame() {
  const { study } = state;
  const { black, white } = recordCredits(study);
  if (!study.players) return -1;
  const sides = isFixed(study) ? [black, white].map(readStints) : [stints(0), stints(1)];
  const hands = sides.map((list) => list.filter(({ name }) => name === HUMAN).length);
  return sides.findIndex((list, side) => list.length === hands[side] && hands[1 - side] === 0);
}

/** A player's name as the page shows it, and its level. */
export function labelsOf(name) {
  const seat = seatNamed(name);
  if (!seat) return [name, ""];
  if (seat.player === null) return ["You", ""];
  const player = offered(seat.player);
  return [playerLabel(player), player.levels.length > 0 ? levelLabel(seat.level) : ""];
}

/** {black, white, result}, for saving. The board may yet show a result where this has none. */
export function savedCredits() {
  const { study } = state;
  if (isFixed(study) || !study.players) return recordCredits(study);
  return { black: writeStints(stints(0)), white: writeStints(stints(1)), result: null };
}

export function resultText(result) {
  if (!result) return "";
  return `Result: ${result === "draw" ? "a draw" : `${sideName(COLOURS.indexOf(result))} won`}.`;
}

/** What a record said of its game, for the comment on its last move once that is a variation. */
export function formerCredits({ black, white, result }) {
  const players = black || white ? ` ${black || "?"} against ${white || "?"}.` : "";
  return `The recorded game ends here.${players} ${resultText(result)}`.trim();
}
