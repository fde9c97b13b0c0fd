// The last games that hold some of the user's work, from every tab. Each change is stored here too,
// so none is ever lost.

import { isFixed, labelsOf, recordCredits, stints, yourSideInGame } from "./credits.js";
import { $, setOptions } from "./dom.js";
import { COLOURS, gameLabel } from "./format.js";
import { inTurn, openStudy } from "./game.js";
import { sideName, state, subscribe } from "./store.js";
import { ROOT, gameMoves, isUntouched, newId, restored, winnerIn } from "./tree.js";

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

function outcomeLabel() {
  const { study } = state;
  const result = recordCredits(study).result ?? winnerIn(study, study.end);
  if (!result) return "Unfinished";
  if (result === "draw") return "Draw";
  const [winner, yours] = [COLOURS.indexOf(result), yourSideInGame()];
  if (yours < 0) return `${sideName(winner)} won`;
  return yours === winner ? "You won" : "You lost";
}

function sideLabel(side) {
  const { study } = state;
  const withLevel = (name) => labelsOf(name).filter(Boolean).join(" at ");
  if (!isFixed(study) && study.players) return stints(side).map(({ name }) => withLevel(name)).join(", then ");
  return withLevel(recordCredits(study)[COLOURS[side]]) || sideName(side);
}

/** A menu cuts off the end, so what tells games apart comes first. */
function label() {
  const { study, game } = state;
  const { length } = gameMoves(study);
  const facts = [`${length} move${length === 1 ? "" : "s"}`, gameLabel(game), game.rule !== "freestyle" && game.rule, TIME.format()];
  return `${outcomeLabel()}: ${sideLabel(0)} – ${sideLabel(1)}; ${facts.filter(Boolean).join(", ")}`;
}

function remember() {
  const { study, game, seats, paused, swap2 } = state;
  if (study.nodes[ROOT].children.length === 0 || isUntouched(study)) return;
  // A duplicated tab has the same id. Whichever finds that the other has written takes a new one.
  const stored = read().find((each) => each.study.id === study.id);
  if (stored && stored.study.stamp !== study.stamp) study.id = newId();
  study.stamp = newId();
  write([{ study, game, seats, paused, swap2, label: label() }, ...without(study.id)]);
}

function renderMenu() {
  const games = without(state.study.id).map(({ study, label }) => [study.id, label]);
  setOptions($("#recent"), [["", "Recent games"], ...games], "");
  $("#recent").disabled = games.length === 0;
}

let remembered = null;

function signature() {
  const { study, game, seats, paused, swap2 } = state;
  return JSON.stringify([study.id, study.revision, game.rule, study.players ?? seats, paused, swap2]);
}

subscribe(() => {
  if (signature() !== remembered) {
    remember();
    remembered = signature();
    renderMenu();
  }
  $("#recent").value = "";
});

/** The id of the latest version of that game of a kept file, if the user has changed it. */
export const changedGame = (file, pick) =>
  read().find(({ study: { record } }) => record?.file === file && record.pick === pick)?.study.id;

/** Under a new id, since another tab may still be playing it. */
export async function bringBack(id) {
  const { study, game, seats, paused = true, swap2 = null } = read().find((each) => each.study.id === id);
  const copy = { ...restored(study), id: newId() };
  const menus = copy.players ? {} : { seats, sameSeats: true }; // Until it has players, it needs these.
  await openStudy(copy, { game, paused, swap2, ...menus });
  write(without(id));
  renderMenu();
}

$("#recent").addEventListener("change", ({ target }) => target.value && inTurn(bringBack)(target.value));
window.addEventListener("storage", renderMenu);
