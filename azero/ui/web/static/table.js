// The game as the player sees it: the board, who is to move, the move list and its buttons.

import { currentAnalysis } from "./analysis.js";
import { Board } from "./board.js";
import { $, html, setText } from "./dom.js";
import { COLOURS, SIDES, playerLabel, strengthLabel, verdict } from "./format.js";
import * as game from "./game.js";
import { hintRing, overlay } from "./overlay.js";
import { sceneAt } from "./scene.js";
import { atEnd, finishedAt, isHuman, offered, shown, state, subscribe, swap2Task } from "./store.js";

/** Draw the position at the cursor on `board`, under the shapes in `shapes`. */
export function drawPosition(board, shapes) {
  board.draw({
    game: state.game,
    scene: sceneAt(state.cursor),
    winningLine: atEnd() ? state.winning_line : [],
    next: game.canPlace() ? COLOURS[state.cursor % 2] : null,
    overlay: shapes,
  });
}

const board = new Board($("#board"), game.place);

function renderBoard() {
  const analysis = currentAnalysis();
  const shapes = analysis ? overlay(state.overlay, analysis, state.cursor % 2) : [];
  drawPosition(board, state.hint ? [...shapes, ...hintRing(state.hint.move)] : shapes);
}

function renderSeat(side) {
  const node = $(`#seat-${side}`);
  const seat = state.seats[side];
  const player = state.record ? null : offered(seat.player);
  const human = state.record ? state.record[COLOURS[side]] || SIDES[side] : "You";
  $("b", node).textContent = player ? playerLabel(player) : human;
  $("small", node).textContent = player?.strengths.length ? strengthLabel(seat.sims) : "";
  if (state.game.name.startsWith("othello")) {
    const stones = [...sceneAt(state.cursor).stones.values()].filter((each) => each === side);
    $("b", node).append(`: ${stones.length}`);
  }
  if (state.swap2) {
    $("b", node).textContent = SIDES[side];
    $("small", node).textContent = "not chosen yet";
  }
  const toMove = state.cursor % 2 === side && !finishedAt(state.cursor);
  node.classList.toggle("to-move", toMove);
  node.classList.toggle("thinking", toMove && game.computerToMove());
}

function swap2Status() {
  const texts = {
    place: `Swap2: place a ${COLOURS[state.cursor % 2]} stone`,
    choose: "Swap2: choose your colour. White moves next",
    wait: "Swap2: the computer is thinking…",
  };
  return texts[swap2Task()];
}

function status() {
  const side = state.cursor % 2;
  if (state.hint) return `Try ${shown(state.hint.move)}: ${verdict(state.hint, side)}`;
  if (!atEnd()) return `Move ${state.cursor} of ${state.moves.length}`;
  if (state.swap2) return swap2Status();
  if (state.foul) return `White wins: ${shown(state.moves.at(-1))} is ${state.foul}`;
  if (state.winner === "draw") return "Draw";
  if (state.winner) return `${SIDES[COLOURS.indexOf(state.winner)]} wins`;
  if (game.computerToMove()) return `${SIDES[side]} is thinking…`;
  const yours = state.view === "play" && !state.record && isHuman(side) && !isHuman(1 - side);
  const last = state.moves.at(-1);
  const played = last ? `${SIDES[1 - side]} played ${shown(last)}. ` : "";
  return yours ? `${played}Your move` : `${SIDES[side]} to move`;
}

function renderMoves() {
  const list = $("#moves");
  const item = (point, ply) => {
    const attributes = { "data-ply": ply + 1, "aria-current": ply + 1 === state.cursor };
    return html("span", attributes, html("small", {}, ply + 1), point);
  };
  const names = state.moves.map(shown);
  const signature = `${state.cursor} ${names}`;
  if (list.dataset.shown === signature) return;
  list.dataset.shown = signature;
  list.replaceChildren(...names.map(item));
  // scrollIntoView would scroll the whole page on a phone.
  const current = $("[aria-current=true]", list);
  list.scrollTop = current ? current.offsetTop - current.offsetHeight : 0;
}

function renderButtons() {
  $("#first").disabled = $("#back").disabled = state.cursor === 0;
  $("#forward").disabled = $("#last").disabled = atEnd();
  $("#undo").disabled = game.undoPly() < 0;
  $("#hint").disabled = !game.canPlace() || state.swap2 !== null;
  const watching = !isHuman(0) && !isHuman(1);
  const waiting = (state.paused || !atEnd()) && !isHuman(state.cursor % 2);
  const idle = state.view !== "play" || finishedAt(state.cursor) || state.swap2 !== null;
  $("#pause").hidden = idle || !(watching || waiting);
  $("#pause").textContent = waiting ? "Play on" : "Pause";
}

subscribe(() => {
  renderBoard();
  [0, 1].forEach(renderSeat);
  setText($("#status"), status());
  renderMoves();
  renderButtons();
});

$("#moves").addEventListener("click", ({ target }) => {
  const ply = target.closest("[data-ply]")?.dataset.ply;
  if (ply) game.goTo(Number(ply));
});
$("#first").addEventListener("click", () => game.goTo(0));
$("#back").addEventListener("click", () => game.step(-1));
$("#forward").addEventListener("click", () => game.step(1));
$("#last").addEventListener("click", () => game.goTo(Infinity));
$("#undo").addEventListener("click", () => game.undo());
$("#hint").addEventListener("click", () => game.hint());
$("#pause").addEventListener("click", () => game.togglePause());
$("#new").addEventListener("click", () => game.newGame());
