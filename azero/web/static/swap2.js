// The swap2 opening. While it lasts, the seats' colours are not yet settled.

import { Job, ask } from "./api.js";
import { $ } from "./dom.js";
import { inTurn, newGame, noteSwap2Step, playerFailed, show } from "./game.js";
import { nameOf } from "./seats.js";
import { positionAt, shown, state, subscribe, swap2Task, update } from "./store.js";

const [BLACK, WHITE] = [0, 1];
const human = () => state.seats.find((seat) => seat.player === null);
const computer = () => state.seats.find((seat) => seat.player !== null);

/** End the opening, in which `stones` have been placed. Returns the changes to the state. */
function settle(humanSide, stones) {
  const seats = [computer(), computer()].with(humanSide, human());
  Object.assign(state.study, { opening: stones, players: seats.map(nameOf) });
  return { seats, swap2: null };
}

const begin = (humanOpens) => newGame({ swap2: { humanOpens, more: false } });

const choose = inTurn((side) => {
  if (swap2Task() !== "choose") return;
  noteSwap2Step();
  update({ ...settle(side, state.moves.length), notice: "" });
});

const placeMore = inTurn(() => {
  if (swap2Task() !== "choose") return;
  noteSwap2Step();
  update({ swap2: { ...state.swap2, more: true } });
});

/** Carry out the computer's decision, which is the stones that it adds, and say what it was. */
function obey(stones) {
  const moves = [...state.moves, ...stones];
  if (stones.length === 0) {
    return show(moves, { ...settle(WHITE, moves.length), notice: "The computer takes Black. You are White." });
  }
  if (stones.length === 1) {
    const notice = `The computer takes White, and plays ${shown(stones[0])}. You are Black.`;
    return show(moves, { ...settle(BLACK, moves.length), notice, played: true });
  }
  const more = stones.length === 2;
  const notice = more ? `The computer adds ${stones.map(shown).join(" and ")}, and lets you choose.` : "";
  return show(moves, { swap2: { ...state.swap2, more }, notice, played: true, unasked: true });
}

const job = new Job();

subscribe(() => {
  const task = swap2Task();
  const possible = state.game.connect >= 4 && human() && computer();
  $("#swap2-start").hidden = !possible;
  $("#swap2-choice").hidden = task !== "choose";
  $("#swap2-more").hidden = state.moves.length !== 3;

  const { player, level } = computer() ?? {};
  const request = { ...positionAt(state.moves.length), player, level, seed: state.seed };
  const decide = async (signal) => {
    const { stones } = await ask("swap2", request, signal);
    inTurn(() => signal.aborted || obey(stones))();
  };
  job.follow(task === "wait" ? request : null, decide, playerFailed);
});

$("#swap2-open").addEventListener("click", () => begin(true));
$("#swap2-answer").addEventListener("click", () => begin(false));
$("#swap2-black").addEventListener("click", () => choose(BLACK));
$("#swap2-white").addEventListener("click", () => choose(WHITE));
$("#swap2-more").addEventListener("click", () => placeMore());
