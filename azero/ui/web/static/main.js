// Starts the page. Each module below subscribes to the state and draws its own part.

import "./analysis.js";
import { fetchSetup } from "./api.js";
import "./compare.js";
import { $, $$, complain } from "./dom.js";
import { show } from "./game.js";
import "./records.js";
import "./settings.js";
import { savedState, state, subscribe, update } from "./store.js";
import "./swap2.js";
import "./table.js";

const SHORTCUTS = {
  ArrowLeft: "#back",
  ArrowRight: "#forward",
  Home: "#first",
  End: "#last",
  u: "#undo",
  h: "#hint",
  p: "#pause",
  n: "#new",
  a: "#analysing",
};

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("select, input:not([type=checkbox])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = $(SHORTCUTS[event.key] ?? SHORTCUTS[event.key.toLowerCase()] ?? null);
  if (!control?.offsetParent) return; // no such shortcut, or its control is hidden
  event.preventDefault();
  control.click();
});

for (const tab of $$("nav button")) {
  subscribe(() => tab.setAttribute("aria-pressed", tab.dataset.view === state.view));
  tab.addEventListener("click", () => update({ view: tab.dataset.view }));
}
subscribe(() => (document.body.dataset.view = state.view));

async function start() {
  const setup = await fetchSetup();
  const saved = savedState(setup);
  if (saved) {
    const { name, rule } = saved.game;
    return show({ game: name, rule, position: saved.moves.join(" ") }, { ...saved, setup });
  }
  const seats = [null, null].with(setup.human, { player: null, sims: null });
  const seed = setup.seed ?? Math.floor(Math.random() * 1e9);
  const swap2 = setup.swap2 ? { humanOpens: setup.human === 0, more: false } : null;
  return show(setup.start, { setup, seats, seed, swap2, fromBottom: setup.from_bottom });
}

start().catch(complain);
