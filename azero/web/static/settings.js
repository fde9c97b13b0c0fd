// The menus: the game, the rule, and who plays each colour how strongly.

import { $, setOptions } from "./dom.js";
import { gameLabel, levelLabel, playerLabel, strengthLabel } from "./format.js";
import { inTurn, newGame, show } from "./game.js";
import { offered, sideName, state, subscribe, update } from "./store.js";
import { clearReview, endOf, movesTo, newId } from "./tree.js";

export const playerOptions = (players) => players.map((each) => [each.name, playerLabel(each)]);

// A seat has a `level`, and analysis a number of `sims`.
const BUDGETS = {
  level: { choices: "levels", label: levelLabel },
  sims: { choices: "strengths", label: strengthLabel },
};

/** A menu of players, and beside it one of that player's budgets. */
export class PlayerMenu {
  /** `key` is level or sims. `onChoose` gets {player, [key]}; a null player is the human. */
  constructor(players, budgets, key, onChoose) {
    Object.assign(this, { players, budgets, key });
    players.addEventListener("change", () => {
      onChoose({ player: players.value || null, [key]: offered(players.value)?.[key] ?? null });
    });
    budgets.addEventListener("change", () => {
      const choices = offered(players.value)[BUDGETS[key].choices];
      onChoose({ player: players.value, [key]: choices[budgets.selectedIndex] });
    });
  }

  render(options, choice) {
    const { choices, label } = BUDGETS[this.key];
    setOptions(this.players, options, choice.player ?? "");
    const budgets = offered(choice.player)?.[choices] ?? [];
    setOptions(this.budgets, budgets.map((each) => [each, label(each)]), choice[this.key]);
  }
}

const swapSeats = inTurn(() => state.swap2 || update({ seats: state.seats.toReversed(), notice: "" }));

/** Swap2 goes on, as long as it still has one human and one computer. */
function seat(side, choice) {
  const seats = state.seats.with(side, choice);
  const oneHuman = seats.filter(({ player }) => player === null).length === 1;
  update({ seats, swap2: oneHuman ? state.swap2 : null, notice: "" });
}

const seatMenus = [0, 1].map((side) => {
  const choose = inTurn((choice) => seat(side, choice));
  return new PlayerMenu($(`#player-${side}`), $(`#level-${side}`), "level", choose);
});

subscribe(() => {
  const { setup, game } = state;
  const listed = setup.games.some(({ name }) => name === game.name);
  const games = listed ? setup.games : [...setup.games, game]; // a record may bring another board
  setOptions($("#game"), games.map((each) => [each.name, gameLabel(each)]), game.name);
  const unknown = state.study.record?.ruleKnown === false;
  const rules = [
    ...(unknown ? [["", "Unknown rule"]] : []),
    ["freestyle", `Freestyle: ${game.connect} or more`],
    ["standard", `Standard: exactly ${game.connect}`],
    ...(game.connect === 5 ? [["renju", "Renju: Black has fouls"]] : []),
    ["caro", `Caro: ${game.connect} unblocked, or more`],
    ["caro-exact", `Caro: exactly ${game.connect}, unblocked`],
  ];
  setOptions($("#rule"), game.rule ? rules : [], unknown ? "" : game.rule);
  $("#swap").disabled = state.swap2 !== null;
  $("#rows").hidden = !game.rule;
  $("#from-bottom").checked = state.fromBottom;
  $("#description").textContent = game.description ?? "";
  $("#description").hidden = !game.description;
  const options = [["", "You"], ...playerOptions(state.players)];
  seatMenus.forEach((menu, side) => {
    menu.render(options, state.seats[side]);
    $(`#side-${side}`).textContent = sideName(side);
  });
});

$("#game").addEventListener("change", ({ target }) => {
  const chosen = state.setup.games.find(({ name }) => name === target.value) ?? state.game;
  const fits = chosen.rule !== null && (state.game.rule !== "renju" || chosen.connect === 5);
  newGame({ game: { name: target.value, rule: fits ? state.game.rule : null } });
});

/** The game stays, and is judged under the new rule. A review was about the old one. */
const setRule = inTurn((rule) => {
  const { tip, cursor } = state;
  const study = structuredClone(state.study);
  if (study.nodes.some((node) => node.review)) study.id = newId(); // The review stays under Recent games.
  clearReview(study);
  if (study.record) study.record.ruleKnown = true;
  const changes = { game: { ...state.game, rule }, study, cursor, reviewing: false };
  return show(movesTo(study, state.winner ? endOf(study, tip) : tip), changes);
});

$("#rule").addEventListener("change", ({ target }) => setRule(target.value));
$("#from-bottom").addEventListener("change", ({ target }) => update({ fromBottom: target.checked }));
$("#swap").addEventListener("click", swapSeats);
