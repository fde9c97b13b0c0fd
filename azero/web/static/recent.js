// The last games, from every tab. Each change to a game is stored here too, so none is ever lost.

import { seatNames } from "./credits.js";
import { $, setOptions } from "./dom.js";
import { gameLabel } from "./format.js";
import { inTurn, openStudy } from "./game.js";
import { state, subscribe } from "./store.js";
import { ROOT, gameMoves, newId, restored } from "./tree.js";

const STORAGE_KEY = "azero-recent";
const MOST_GAMES = 100;
const TIME = new Intl.DateTimeFormat("en-GB", { weekday: "short", hour: "numeric", minute: "numeric" });

/** Each is {study, game, seats, paused, swap2, label}, and the newest is first. */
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

const without = (id) => read().filter((each) => each.study.id !== id);

function remember() {
  const { study, game, seats, paused, swap2 } = state;
  if (study.nodes[ROOT].children.length === 0) return;
  // A duplicated tab has the same id. Whichever finds that the other has written takes a new one.
  const stored = read().find((each) => each.study.id === study.id);
  if (stored && stored.study.stamp !== study.stamp) study.id = newId();
  study.stamp = newId();
  const { length } = gameMoves(study);
  const facts = [`${length} move${length === 1 ? "" : "s"}`, gameLabel(game), TIME.format()];
  const label = `${seatNames().join(" – ")}: ${facts.join(", ")}`;
  write([{ study, game, seats, paused, swap2, label }, ...without(study.id)]);
}

function renderMenu() {
  const games = without(state.study.id).map(({ study, label }) => [study.id, label]);
  setOptions($("#recent"), [["", "Recent games"], ...games], "");
  $("#recent").disabled = games.length === 0;
}

let remembered = null;

function signature() {
  const { study, game, seats, paused, swap2 } = state;
  return JSON.stringify([study.id, study.revision, game.rule, seats, paused, swap2]);
}

subscribe(() => {
  if (signature() !== remembered) {
    remember();
    remembered = signature();
    renderMenu();
  }
  $("#recent").value = "";
});

// Under a new id, since another tab may still be playing it.
const bringBack = inTurn(async (id) => {
  const { study, game, seats, paused = true, swap2 = null } = read().find((each) => each.study.id === id);
  await openStudy({ ...restored(study), id: newId() }, { game, seats, paused, swap2, sameSeats: true });
  write(without(id));
  renderMenu();
});

$("#recent").addEventListener("change", ({ target }) => target.value && bringBack(target.value));
window.addEventListener("storage", renderMenu);
