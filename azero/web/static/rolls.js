// Above the board of a game with chance: the latest rolls, and a button for the next one.

import { html, setChildren } from "./dom.js";
import { COLOURS, chanceLabel } from "./format.js";
import { canRoll, roll } from "./game.js";
import { moverAt, rollsAt, sideName, state, subscribe } from "./store.js";

const TURNS = 2; // so that the roll that ended a turn stays in sight during the next
const MOST_IN_A_TURN = 6;

/** The last turns that had rolls, oldest first. Each is the plies of its rolls. */
function recentTurns() {
  const turns = [[]];
  for (let ply = 0; ply < state.cursor; ply++) {
    if (ply > 0 && moverAt(ply) !== moverAt(ply - 1)) turns.push([]);
    if (rollsAt(ply)) turns.at(-1).push(ply);
  }
  return turns.filter((plies) => plies.length > 0).slice(-TURNS);
}

function turn(plies) {
  const side = moverAt(plies[0]);
  const die = (ply) => html("b", { class: "die", title: chanceLabel(state.frames[ply].rolled) }, state.moves[ply]);
  const said = `${sideName(side)} rolled${plies.length > MOST_IN_A_TURN ? " …" : ""}`;
  return html("span", {}, html("i", { class: `chip ${COLOURS[side]}` }), said, ...plies.slice(-MOST_IN_A_TURN).map(die));
}

/** The page rolls by itself while a game is being played. The button is for a study. */
export function showRollsAbove(board) {
  const [list, button] = [html("p", { role: "status" }), html("button", { class: "primary" }, "Roll")];
  const root = html("div", { class: "rolls" }, list, button);
  board.before(root);
  button.addEventListener("click", ({ detail }) => detail < 2 && roll());
  subscribe(() => {
    root.hidden = !state.game.has_chance;
    if (root.hidden) return;
    const turns = recentTurns();
    const content = turns.map((plies) => plies.map((ply) => [ply, moverAt(ply), state.moves[ply]]));
    setChildren(list, content, turns.length > 0 ? turns.map(turn) : ["No roll yet"]);
    button.hidden = !canRoll();
  });
}
