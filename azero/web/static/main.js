// Starts the page. Each module below subscribes to the state and draws its own part.

import "./analysis.js";
import { fetchSetup, onReturn } from "./api.js";
import "./compare.js";
import { $, $$, complain } from "./dom.js";
import { inTurn, openStudy, show, studyOf } from "./game.js";
import "./keys.js";
import "./moves.js";
import "./paste.js";
import "./recent.js";
import "./records.js";
import "./review.js";
import { YOU } from "./seats.js";
import "./settings.js";
import { hasXAndO, savedState, state, subscribe, update } from "./store.js";
import "./swap2.js";
import "./table.js";
import { markUntouched } from "./tree.js";

for (const tab of $$("nav button")) {
  subscribe(() => tab.setAttribute("aria-pressed", tab.dataset.view === state.view));
  tab.addEventListener("click", () => update({ view: tab.dataset.view }));
}

subscribe(() => {
  document.body.inert = false; // Until there is a game, a click could only do harm.
  document.body.dataset.view = state.view;
  document.body.classList.toggle("x-and-o", hasXAndO());
  $("#offline code").textContent = state.setup.command;
  $("#offline").hidden = state.online;
});

function startAfresh(setup) {
  const seats = [null, null].with(setup.human, YOU);
  const seed = setup.seed ?? Math.floor(Math.random() * 1e9);
  const swap2 = setup.swap2 ? { humanOpens: setup.human === 0, more: false } : null;
  const { game: name, rule, moves } = setup.start;
  const choices = { seats, seed, swap2, paused: false, fromBottom: setup.from_bottom };
  const study = studyOf(moves);
  markUntouched(study);
  return openStudy(study, { setup, game: { name, rule }, ...choices });
}

/** Go on with the tab's game. Only a game from a user's file needs the same server as before. */
const start = inTurn(async (setup) => {
  const before = state.game ? state : savedState();
  try {
    const kept = state.game ? { cursor: state.cursor } : { ...before, online: true };
    if (before) return await show(before.moves, { ...kept, setup });
  } catch (error) {
    if (error.quiet) throw error;
    complain(new Error("This server cannot play the tab's game. It is kept under Recent games."));
  }
  return startAfresh(setup);
});

onReturn(start);
fetchSetup().then(start, complain);
