// The menus: the game, the rule, and who plays each colour how strongly in the next game.

import { $, setOptions } from "./dom.js";
import { gameLabel, levelLabel, playerLabel, strengthLabel } from "./format.js";
import { inTurn, newGame, show } from "./game.js";
import { nameOf, playingNames, seatFor, wantedOf } from "./seats.js";
import { offered, sideName, state, subscribe, update } from "./store.js";
import { clearReview, endOf, gameMoves, isUntouched, markUntouched, movesTo, newId, pathTo, remove, sideOf, winnerIn } from "./tree.js";

export const playerOptions = (players) => players.map((each) => [each.name, playerLabel(each)]);

// A seat has a `level`, and analysis a number of `sims`.
const BUDGETS = {
  level: { choices: "levels", label: levelLabel },
  sims: { choices: "strengths", label: strengthLabel },
};

/** A menu of players, and beside it one of that player's budgets. */
export class PlayerMenu {
  /** `key` is level or sims. `onChoose` gets {player, [key]}, and whether the player is new. */
  constructor(players, budgets, key, onChoose) {
    Object.assign(this, { players, budgets, key });
    players.addEventListener("change", () => {
      onChoose({ player: players.value || null, [key]: offered(players.value)?.[key] ?? null }, true);
    });
    budgets.addEventListener("change", () => {
      const choices = offered(players.value)[BUDGETS[key].choices];
      onChoose({ player: players.value, [key]: choices[budgets.selectedIndex] }, false);
    });
  }

  render(options, choice) {
    const { choices, label } = BUDGETS[this.key];
    setOptions(this.players, options, choice.player ?? "");
    const budgets = offered(choice.player)?.[choices] ?? [];
    setOptions(this.budgets, budgets.map((each) => [each, label(each)]), choice[this.key]);
  }
}

/**
 * Put `seats` in the menus. They also start the game on the board again, if it has hardly begun: the
 * user has done nothing in it, and at most one side has moved.
 */
function setSeats(seats) {
  const { study } = state;
  // Swap2 goes on, as long as it still has one human and one computer.
  const oneHuman = seats.filter(({ player }) => player === null).length === 1;
  const changes = { seats, swap2: oneHuman ? state.swap2 : null };
  if (!study.players) return update({ ...changes, notice: "" });
  const path = pathTo(study, study.end);
  const played = path.filter((node) => study.nodes[node].by);
  const sides = new Set(played.map((node) => sideOf(study, node, path.indexOf(node))));
  if (study.record || !isUntouched(study) || sides.size > 1 || state.winner) return update(changes);
  const again = { ...structuredClone(study), players: null };
  if (played.length > 0) remove(again, played[0]);
  markUntouched(again);
  return show(gameMoves(again), { ...changes, study: again, notice: "" });
}

const swapSeats = inTurn(() => state.swap2 || setSeats(state.seats.toReversed()));

/** A new player starts at the level that was last chosen for its seat, or else for the other. */
const seatMenus = [0, 1].map((side) => {
  const choose = inTurn(({ player, level }, isNewPlayer) => {
    const kept = wantedOf(state.seats[side]) ?? wantedOf(state.seats[1 - side]);
    return setSeats(state.seats.with(side, seatFor(offered(player), isNewPlayer ? kept : level)));
  });
  return new PlayerMenu($(`#player-${side}`), $(`#level-${side}`), "level", choose);
});

/** The players in the menus make the game's next moves. Those before stay their players'. */
const takeOver = inTurn(() => {
  if (!state.study.players || state.winner) return;
  state.study.players = state.seats.map(nameOf);
  update({ notice: "" });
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
  $("#next-game").hidden = state.seats.every((seat, side) => nameOf(seat) === playingNames()[side]);
  $("#take-over").disabled = state.winner !== null;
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

/**
 * The game stays, and is judged under the new rule. A review and a result were about the old one, so
 * a game that has either also stays under Recent games as it was.
 */
const setRule = inTurn((rule) => {
  const { tip, cursor } = state;
  const study = structuredClone(state.study);
  const wasPlayedOut = study.players !== null && winnerIn(study, study.end) !== null;
  if (wasPlayedOut || study.nodes.some((node) => node.review)) study.id = newId();
  clearReview(study);
  for (const node of study.nodes) delete node.winner;
  if (!study.record && (wasPlayedOut || isUntouched(state.study))) markUntouched(study);
  if (study.record) study.record.ruleKnown = true;
  const changes = { game: { ...state.game, rule }, study, cursor, reviewing: false, paused: state.paused || wasPlayedOut };
  return show(movesTo(study, state.winner ? endOf(study, tip) : tip), changes);
});

$("#rule").addEventListener("change", ({ target }) => setRule(target.value));
$("#from-bottom").addEventListener("change", ({ target }) => update({ fromBottom: target.checked }));
$("#swap").addEventListener("click", swapSeats);
$("#take-over").addEventListener("click", takeOver);
