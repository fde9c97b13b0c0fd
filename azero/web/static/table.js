// The game as the player sees it: the board, who is to move, and the buttons.

import { chosenOverlay } from "./analysis.js";
import { Board } from "./board.js";
import { isFixed, labelsOf, recordCredits, stints, yourSideInGame } from "./credits.js";
import { $, setText } from "./dom.js";
import { COLOURS, standInNotice, verdict } from "./format.js";
import * as game from "./game.js";
import { hintRing, overlay, reviewMarks } from "./overlay.js";
import { markedPlies, reviews } from "./review.js";
import { showRollsAbove } from "./rolls.js";
import { sceneAt } from "./scene.js";
import { searchAtCursor } from "./searches.js";
import { isHuman, playingNames, playingSeats, seatNamed } from "./seats.js";
import {
  atEnd,
  finishedAt,
  mover,
  moverAt,
  offered,
  rollsAt,
  shown,
  sideName,
  state,
  subscribe,
  swap2Task,
} from "./store.js";

const LEAD = new Intl.NumberFormat("en", { signDisplay: "exceptZero", maximumFractionDigits: 2 });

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
showRollsAbove(board.root);

function renderBoard() {
  const { analysis } = searchAtCursor();
  drawPosition(board, [
    ...(analysis ? overlay(chosenOverlay(), analysis) : []),
    ...(markedPlies().includes(state.cursor) ? reviewMarks(reviews()[state.cursor]) : []),
    ...(state.hint ? hintRing(state.hint.move) : []),
  ]);
}

/** Who has that seat at the cursor, and beside that their level, or in a loaded game who plays on. */
function seatLabels(side) {
  const { study, cursor, tip } = state;
  if (state.swap2) return [sideName(side), "not chosen yet"];
  if (isFixed(study)) {
    const playsOn = state.paused || isHuman(side) ? "" : labelsOf(playingNames()[side])[0];
    return [recordCredits(study)[COLOURS[side]] || sideName(side), playsOn];
  }
  const all = stints(side, tip);
  return labelsOf((all.findLast(({ from }) => from <= cursor + 1) ?? all[0]).name);
}

/** That side's seeds in store, or its stones in Othello, or else its lead if the game has a score. */
function scoreOf(side) {
  const { seeds, stones, lead } = sceneAt(state.cursor);
  if (seeds) return seeds[side].at(-1);
  if (state.game.name.startsWith("othello")) return [...stones.values()].filter((each) => each === side).length;
  return typeof lead === "number" ? LEAD.format(side === 0 ? lead : -lead).replace("-", "−") : null;
}

function renderSeat(side) {
  const [node, score] = [$(`#seat-${side}`), scoreOf(side)];
  const [name, note] = seatLabels(side);
  $("b :first-child", node).textContent = name;
  $("b :last-child", node).textContent = score === null ? "" : `: ${score}`;
  $("small", node).textContent = note;
  node.setAttribute("aria-label", sideName(side));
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

function missingPlayer() {
  const { players } = state.study;
  const side = players?.findIndex((name) => !seatNamed(name)) ?? -1;
  const matters = game.goesOn(state.study) || !(state.paused || state.winner);
  return side >= 0 && matters ? standInNotice(players[side], offered(playingSeats()[side].player)) : "";
}

/** The side that the one human plays next, against the computer; else -1. */
function yourSide() {
  const yourGame = state.view === "play" && !(isFixed(state.study) && state.paused);
  const humans = [0, 1].map(isHuman);
  return yourGame && humans[0] !== humans[1] ? humans.indexOf(true) : -1;
}

function result() {
  if (state.winner === "draw") return "Draw";
  const side = COLOURS.indexOf(state.winner);
  const yours = state.view === "play" && state.tip === state.study.end ? yourSideInGame() : -1;
  const toYou = yours === side ? "You win" : "You lose";
  const said = yours < 0 ? `${sideName(side)} wins` : toYou;
  if (state.margin) return `${said} by ${state.margin}`;
  return state.foul ? `${said}: ${shown(state.moves.at(-1))} is ${state.foul}` : said;
}

/** The moves that the other side has just chosen in a row. */
function lastTurn() {
  const own = state.moves.findLastIndex((_, ply) => moverAt(ply) === mover() && !rollsAt(ply));
  return state.moves.filter((_, ply) => ply > own && !rollsAt(ply));
}

function status() {
  const side = mover();
  if (state.hint) return `Try ${shown(state.hint.move)} ${verdict(state.hint, side)}`;
  if (!atEnd()) return `Move ${state.cursor} of ${state.moves.length}`;
  if (state.winner) return result();
  if (!state.online) return "Waiting for the server…";
  if (state.swap2) return swap2Status();
  if (rollsAt(state.cursor)) return `${sideName(side)} ${game.computerToMove() ? "is rolling…" : "to roll"}`;
  if (game.computerToMove()) return `${sideName(side)} is thinking…`;
  const last = state.cursor - 1;
  const again = last >= 0 && moverAt(last) === side && !rollsAt(last) ? " again" : "";
  const { points, capture } = sceneAt(state.cursor);
  const took = capture ? ` and took ${capture.seeds}` : "";
  const turn = lastTurn().map(shown).join(", ");
  const played = turn && `${sideName(1 - side)} played ${turn}${took}. `;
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
  setText($("#notice"), state.notice || missingPlayer());
  $("#seats").classList.toggle("by-stores", !!state.game.pits);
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
