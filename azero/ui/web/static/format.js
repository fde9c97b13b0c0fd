// Numbers and names as the page writes them.

export const COLOURS = ["black", "white"];
export const SIDES = ["Black", "White"];

const SHORT = new Intl.NumberFormat("en", { notation: "compact" });

export const count = (number) => number.toLocaleString("en");
export const shortCount = (number) => SHORT.format(number).replace("K", "k");
export const percent = (share) => `${Math.round(100 * share)}%`;

export function signed(value) {
  const size = Math.abs(value).toFixed(2);
  return Number(size) === 0 ? size : `${value < 0 ? "−" : "+"}${size}`;
}

export function gameLabel({ name, width, height, connect }) {
  return name === "tictactoe" ? "Tic-tac-toe" : `${width}×${height}, ${connect} in a row`;
}

export function playerLabel({ name, kind }) {
  const labels = { rollout: "Rollout MCTS", random: "Random", perfect: "Perfect" };
  return kind === "net" ? `Net ${name}` : (name === kind && labels[kind]) || name;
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
