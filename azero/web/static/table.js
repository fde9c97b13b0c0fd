// The game as the player sees it: the board, who is to move, and the buttons.

import { chosenOverlay } from "./analysis.js";
import { Board } from "./board.js";
import { isFixed, seatNames, shownSeats } from "./credits.js";
import { $, setText } from "./dom.js";
import { COLOURS, levelLabel, playerLabel, verdict } from "./format.js";
import * as game from "./game.js";
import { hintRing, overlay, reviewMarks } from "./overlay.js";
import { markedPlies, reviews } from "./review.js";
import { sceneAt } from "./scene.js";
import { searchAtCursor } from "./searches.js";
import {
  atEnd,
  finishedAt,
  isHuman,
  mover,
  moverAt,
  offered,
  shown,
  sideName,
  state,
  subscribe,
  swap2Task,
} from "./store.js";

/** Draw the position at the cursor on `board`, under the shapes in `shapes`. */
export function drawPosition(board, shapes) {
  board.draw({
    game: state.game,
    scene: sceneAt(state.cursor),
    winningLine: atEnd() ? state.winning_line : [],
    next: game.canPlace() ? COLOURS[mover()] : null,
    overlay: shapes,
  });
}

const board = new Board($("#board"), game.place);

function renderBoard() {
  const { analysis } = searchAtCursor();
  drawPosition(board, [
    ...(analysis ? overlay(chosenOverlay(), analysis) : []),
    ...(markedPlies().includes(state.cursor) ? reviewMarks(reviews()[state.cursor]) : []),
    ...(state.hint ? hintRing(state.hint.move) : []),
  ]);
}

/** Beside a seat's name: its level, or in a loaded game who is playing on. */
function seatNote({ player, level }) {
  if (isFixed(state.study)) return player && !state.paused ? playerLabel(offered(player) ?? { name: player }) : "";
  return offered(player)?.levels.length ? levelLabel(level) : "";
}

function renderSeat(side) {
  const node = $(`#seat-${side}`);
  $("b", node).textContent = seatNames()[side];
  $("small", node).textContent = seatNote(shownSeats()[side]);
  if (state.game.name.startsWith("othello")) {
    const stones = [...sceneAt(state.cursor).stones.values()].filter((each) => each === side);
    $("b", node).append(`: ${stones.length}`);
  }
  if (state.swap2) {
    $("b", node).textContent = sideName(side);
    $("small", node).textContent = "not chosen yet";
  }
  const toMove = mover() === side && !finishedAt(state.cursor);
  node.classList.toggle("to-move", toMove);
  node.classList.toggle("thinking", toMove && game.computerToMove() && state.online);
}

function swap2Status() {
  const texts = {
    place: `Swap2: place a ${COLOURS[mover()]} stone`,
    choose: "Swap2: choose your colour. White moves next",
    wait: "Swap2: the computer is thinking…",
  };
  return texts[swap2Task()];
}

/** The side of the one human, in a game against the computer; else -1. */
function yourSide() {
  const yourGame = state.view === "play" && !(isFixed(state.study) && state.paused);
  const humans = shownSeats().map(({ player }) => player === null);
  return yourGame && humans[0] !== humans[1] ? humans.indexOf(true) : -1;
}

function result() {
  if (state.winner === "draw") return "Draw";
  const side = COLOURS.indexOf(state.winner);
  const toYou = yourSide() === side ? "You win" : "You lose";
  const said = yourSide() < 0 || state.paused ? `${sideName(side)} wins` : toYou;
  if (state.margin) return `${said} by ${state.margin}`;
  return state.foul ? `${said}: ${shown(state.moves.at(-1))} is ${state.foul}` : said;
}

/** The moves that the other side has just made in a row. */
function lastTurn() {
  const own = state.moves.findLastIndex((_, ply) => moverAt(ply) === mover());
  return state.moves.slice(own + 1);
}

function status() {
  const side = mover();
  if (state.hint) return `Try ${shown(state.hint.move)} ${verdict(state.hint, side)}`;
  if (!atEnd()) return `Move ${state.cursor} of ${state.moves.length}`;
  if (state.winner) return result();
  if (!state.online) return "Waiting for the server…";
  if (state.swap2) return swap2Status();
  if (game.computerToMove()) return `${sideName(side)} is thinking…`;
  const last = state.moves.at(-1);
  const again = last && moverAt(state.cursor - 1) === side ? " again" : "";
  const played = last && !again ? `${sideName(1 - side)} played ${lastTurn().map(shown).join(", ")}. ` : "";
  const { points } = sceneAt(state.cursor);
  if (points.size === 1 && points.has("pass")) {
    return `${played}${yourSide() === side ? "You have" : `${sideName(side)} has`} no move, and must pass`;
  }
  return yourSide() === side ? `${played}Your move${again}` : `${sideName(side)} to move${again}`;
}

/** None is ever hidden, so that no other slides under the pointer. */
function renderButtons() {
  $("#first").disabled = $("#back").disabled = state.cursor === 0;
  $("#forward").disabled = $("#last").disabled = atEnd() && !game.lineGoesOn();
  $("#undo").disabled = !game.canUndo();
  $("#hint").disabled = !game.canPlace() || state.swap2 !== null;
  const computerPlays = !isHuman(0) || !isHuman(1);
  const idle = state.view !== "play" || finishedAt(state.cursor) || state.swap2 !== null;
  $("#pause").disabled = idle || !computerPlays;
  $("#pause").textContent = state.paused || !atEnd() ? "Play on" : "Pause";
}

subscribe(() => {
  renderBoard();
  [0, 1].forEach(renderSeat);
  setText($("#status"), status());
  setText($("#notice"), state.notice);
  renderButtons();
});

$("#first").addEventListener("click", () => game.goTo(0));
$("#back").addEventListener("click", () => game.step(-1));
$("#forward").addEventListener("click", () => game.step(1));
$("#last").addEventListener("click", () => game.goTo(Infinity));
$("#undo").addEventListener("click", () => game.undo());
$("#hint").addEventListener("click", () => game.hint());
$("#pause").addEventListener("click", ({ detail }) => {
  if (detail < 2) game.togglePause(); // The second click of a double click would undo the first.
});
$("#new").addEventListener("click", () => game.newGame());
