// Whose game it is. Names and a result belong to the moves that those players made.

import { COLOURS, playerLabel } from "./format.js";
import { offered, sideName, state } from "./store.js";
import { leadsTo } from "./tree.js";

/** Whether the game was loaded, and must stay as it is while other lines are tried. */
export const isFixed = ({ record }) => record !== null && !record.continued;

/** The record's {black, white, result}, as far as they are still true of the study's game. */
export function recordCredits(study) {
  const { record, end } = study;
  const theirs = record && (record.continued || leadsTo(study, end, record.end));
  if (!theirs) return { black: "", white: "", result: null };
  return { black: record.black, white: record.white, result: end === record.end ? record.result : null };
}

/** A finished game keeps the seats that played it. Those in the menus are then for the next one. */
export function shownSeats() {
  const { study, winner, tip, seats } = state;
  return (winner && tip === study.end && study.seats) || seats;
}

/** Who plays Black and White, as the page shows it. */
export function seatNames() {
  const credits = recordCredits(state.study);
  return shownSeats().map(({ player }, side) => {
    if (isFixed(state.study)) return credits[COLOURS[side]] || sideName(side);
    return player === null ? "You" : playerLabel(offered(player) ?? { name: player });
  });
}

/** A seat as the command line would write it. */
function playerName({ player, level }) {
  if (player === null) return "human";
  return level && !player.includes("=") ? `${player}:level=${level}` : player;
}

/** {black, white, result}, for saving. The board may yet show a result where this has none. */
export function savedCredits(study) {
  if (!study.seats) return recordCredits(study);
  const [black, white] = study.seats.map(playerName);
  return { black, white, result: null };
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
