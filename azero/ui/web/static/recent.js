// The last games, from every tab. Each change to a game is stored here too, so none is ever lost.

import { $, setOptions } from "./dom.js";
import { gameLabel, seatNames } from "./format.js";
import { inTurn, openStudy } from "./game.js";
import { state, subscribe } from "./store.js";
import { ROOT, endOf, movesTo, newId } from "./tree.js";

const STORAGE_KEY = "azero-recent";
const MOST_GAMES = 20;
const TIME = new Intl.DateTimeFormat("en-GB", { weekday: "short", hour: "numeric", minute: "numeric" });

/** Each is {study, game, seats, label}, and the newest is first. */
function read() {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_KEY)) ?? [];
  } catch {
    return [];
  }
}

function write(games) {
  for (let kept = Math.min(games.length, MOST_GAMES); kept > 0; kept--) {
    try {
      return localStorage.setItem(STORAGE_KEY, JSON.stringify(games.slice(0, kept)));
    } catch {
      // Storage is full, so the oldest game has to go.
    }
  }
}

const mainLine = (study) => movesTo(study, endOf(study, ROOT));
const without = (id) => read().filter((each) => each.study.id !== id);

function remember() {
  const { study, game, seats } = state;
  if (study.nodes[ROOT].children.length === 0) return;
  const length = mainLine(study).length;
  const facts = [`${length} move${length === 1 ? "" : "s"}`, gameLabel(game), TIME.format()];
  const label = `${seatNames().join(" – ")}: ${facts.join(", ")}`;
  write([{ study, game, seats, label }, ...without(study.id)]);
}

function renderMenu() {
  const games = without(state.study.id).map(({ study, label }) => [study.id, label]);
  setOptions($("#recent"), [["", "Recent games"], ...games], "");
  $("#recent").disabled = games.length === 0;
}

let remembered = null;

subscribe(() => {
  const signature = `${state.study.id} ${state.study.revision} ${state.game.rule}`;
  if (signature !== remembered) {
    remembered = signature;
    remember();
    renderMenu();
  }
  $("#recent").value = "";
});

// Under a new id, since another tab may still be playing it.
const bringBack = inTurn(async (id) => {
  const { study, game, seats } = read().find((each) => each.study.id === id);
  await openStudy({ ...study, id: newId() }, mainLine(study), { game, seats });
  write(without(id));
  renderMenu();
});

$("#recent").addEventListener("change", ({ target }) => target.value && bringBack(target.value));
window.addEventListener("storage", renderMenu);
