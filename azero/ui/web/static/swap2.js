// The swap2 opening. While it lasts, the seats' colours are not yet settled.

import { Job, ask } from "./api.js";
import { $, complain } from "./dom.js";
import { inTurn, newGame, show } from "./game.js";
import { positionAt, state, subscribe, swap2Task, update } from "./store.js";

const [BLACK, WHITE] = [0, 1];
const human = () => state.seats.find((seat) => seat.player === null);
const computer = () => state.seats.find((seat) => seat.player !== null);

/** The changes that end the opening. */
function settled(humanSide) {
  const seats = [computer(), computer()].with(humanSide, human());
  return { seats, swap2: null };
}

const begin = (humanOpens) => newGame({ swap2: { humanOpens, more: false } });
const choose = inTurn((side) => swap2Task() === "choose" && update(settled(side)));
const placeMore = inTurn(() => update({ swap2: { ...state.swap2, more: true } }));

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
    const goesOn = { swap2: { ...state.swap2, more: stones.length === 2 } };
    const changes = stones.length < 2 ? settled(stones.length === 0 ? WHITE : BLACK) : goesOn;
    inTurn(() => signal.aborted || show([...state.moves, ...stones], changes))();
  };
  job.follow(task === "wait" ? request : null, decide, (error) => {
    complain(error);
    update({ swap2: null, paused: true });
  });
});

$("#swap2-open").addEventListener("click", () => begin(true));
$("#swap2-answer").addEventListener("click", () => begin(false));
$("#swap2-black").addEventListener("click", () => choose(BLACK));
$("#swap2-white").addEventListener("click", () => choose(WHITE));
$("#swap2-more").addEventListener("click", () => placeMore());
