// The text box that shows the moves so far, and takes moves that are typed or pasted.

import { ask } from "./api.js";
import { $ } from "./dom.js";
import { inTurn, movesSoFar, openStudy, show, showOnLine, studyOf } from "./game.js";
import { positionOf, rowsFromBottom, shown, state, subscribe } from "./store.js";
import { ROOT, childOf, gameMoves, inGame } from "./tree.js";

const SHARED_MOVES = 3; // Two games that have nothing to do with each other often share fewer.

let shownPosition = null;
let edited = false; // the text box holds typing that has not been set

/** The last node of the study that these moves pass through, and how many of them lead there. */
function lastKnown(study, moves) {
  let [node, plies] = [ROOT, 0];
  while (plies < moves.length && childOf(study, node, moves[plies]) !== undefined) {
    node = childOf(study, node, moves[plies++]);
  }
  return [node, plies];
}

/** The moves join the study as a variation, unless they are another game. */
async function setPosition(text) {
  if (!text.trim()) {
    shownPosition = null; // so that the box is filled again
    throw new Error("Type or paste some moves first.");
  }
  const { moves } = await ask("position", { ...positionOf([text]), from_bottom: rowsFromBottom() });
  const { study } = state;
  const [node, shared] = lastKnown(study, moves);
  const related = shared > 0 && shared >= Math.min(SHARED_MOVES, moves.length, gameMoves(study).length);
  if (!related || state.swap2) return openStudy(studyOf(moves));
  // Where nobody has played and no record was loaded, there is no game but the one that is pasted.
  const replacesGame = !study.players && !study.record && !(shared === moves.length && inGame(study, node));
  return replacesGame ? show(moves, { paused: true, played: true }) : showOnLine(moves, { paused: true });
}

// The box follows the position, but never while someone types: a reply can come at any time.
subscribe(() => {
  const position = movesSoFar().map(shown).join(state.frames ? " " : "");
  if (position === shownPosition) return;
  shownPosition = position;
  if (edited && $("#position-form").contains(document.activeElement)) return;
  $("#position").value = position;
  edited = false;
});

$("#position").addEventListener("input", () => (edited = true));
$("#position-form").addEventListener("submit", (event) => {
  event.preventDefault();
  edited = false;
  document.activeElement.blur(); // so that the arrow keys step through the moves
  inTurn(setPosition)($("#position").value);
});
