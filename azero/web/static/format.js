// Numbers and names as the page writes them.

import { shown, sideName } from "./store.js";

export const COLOURS = ["black", "white"];

const GAME_LABELS = new Map([
  ["tictactoe", "Tic-tac-toe"],
  ["connect4", "Connect Four"],
  ["kalah", "Kalah"],
  ["othello", "Othello"],
  ["othello6", "Othello, 6×6"],
  ["pig", "Pig"],
]);
const SHORT = new Intl.NumberFormat("en", { notation: "compact" });

export const count = (number) => number.toLocaleString("en");
export const shortCount = (number) => SHORT.format(number).replace("K", "k");
export const percent = (share) => `${Math.round(100 * share)}%`;

export const chanceLabel = (share) => `A roll, with a chance of ${Number((100 * share).toPrecision(3))}%`;

export function signed(value) {
  const size = Math.abs(value).toFixed(2);
  return Number(size) === 0 ? size : `${value < 0 ? "−" : "+"}${size}`;
}

export function gameLabel({ name, width, height, connect }) {
  return GAME_LABELS.get(name) ?? (connect ? `${width}×${height}, ${connect} in a row` : name);
}

export function playerLabel({ name, kind }) {
  const labels = { rollout: "Rollout MCTS", random: "Random", perfect: "Perfect" };
  if (kind !== "net") return (name === kind && labels[kind]) || name;
  // A menu cuts off the end of a long name, which in a path is the part that tells nets apart.
  const parts = name.replace(".safetensors", "").split(/[/\\]/).filter(Boolean);
  return `Net ${parts.length > 3 ? ["…", ...parts.slice(-3)].join("/") : parts.join("/")}`;
}

export const standInNotice = (name, player) => `This server does not offer ${name}. ${playerLabel(player)} takes its seat.`;

export function strengthLabel(sims) {
  if (sims === null) return "Own budget";
  return sims === 0 ? "Net alone" : `${count(sims)} sims`;
}

export function levelLabel(level) {
  if (level === null) return "Own budget";
  return level === "full" ? "Full strength" : level[0].toUpperCase() + level.slice(1);
}

/** What a search has chosen. Where chance decides, there is no choice. */
export const choiceLabel = ({ move }) => (move === null ? "Before the roll" : shown(move));

/** What a search's move is worth to `side`, who would make it. It follows the move's name. */
export function verdict({ proof, move_value }, side) {
  return `for ${sideName(side)}: ${proof ? `a proven ${proof}` : signed(move_value)}`;
}
