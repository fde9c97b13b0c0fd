// Numbers and names as the page writes them.

export const COLOURS = ["black", "white"];
export const SIDES = ["Black", "White"];

const GAME_LABELS = new Map([
  ["tictactoe", "Tic-tac-toe"],
  ["connect4", "Connect Four"],
  ["othello", "Othello"],
  ["othello6", "Othello, 6×6"],
]);
const SHORT = new Intl.NumberFormat("en", { notation: "compact" });

export const count = (number) => number.toLocaleString("en");
export const shortCount = (number) => SHORT.format(number).replace("K", "k");
export const percent = (share) => `${Math.round(100 * share)}%`;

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

export function strengthLabel(sims) {
  if (sims === null) return "Own budget";
  return sims === 0 ? "Net alone" : `${count(sims)} sims`;
}

/** How the player to move stands, according to a search. */
export function verdict({ proof, value }, side) {
  if (proof === "draw") return "a proven draw";
  if (proof) return `a proven win for ${SIDES[proof === "win" ? side : 1 - side]}`;
  return `${signed(value)} for ${SIDES[side]}`;
}
