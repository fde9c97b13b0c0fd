// The menus: the game, the rule, and who plays each colour how strongly.

import { $, setOptions } from "./dom.js";
import { gameLabel, playerLabel, strengthLabel } from "./format.js";
import { newGame, setSeats, study } from "./game.js";
import { offered, positionAt, state, subscribe, update } from "./store.js";

export const playerOptions = (players) => players.map((each) => [each.name, playerLabel(each)]);

/** A menu of players, and beside it one of that player's strengths. */
export class PlayerMenu {
  /** `onChoose` gets {player, sims}; a null player is the human. */
  constructor(players, strengths, onChoose) {
    Object.assign(this, { players, strengths });
    players.addEventListener("change", () => {
      onChoose({ player: players.value || null, sims: offered(players.value)?.sims ?? null });
    });
    strengths.addEventListener("change", () => {
      onChoose({ player: players.value, sims: JSON.parse(strengths.value) });
    });
  }

  render(options, { player, sims }) {
    setOptions(this.players, options, player ?? "");
    const strengths = offered(player)?.strengths ?? [];
    setOptions(this.strengths, strengths.map((each) => [each, strengthLabel(each)]), sims);
  }
}

const seatMenus = [0, 1].map((side) => {
  const choose = (seat) => setSeats(state.seats.with(side, seat));
  return new PlayerMenu($(`#player-${side}`), $(`#sims-${side}`), choose);
});

subscribe(() => {
  const { setup, game } = state;
  const listed = setup.games.some(({ name }) => name === game.name);
  const games = listed ? setup.games : [...setup.games, game]; // a record may bring another board
  setOptions($("#game"), games.map((each) => [each.name, gameLabel(each)]), game.name);
  const unknown = state.record?.ruleKnown === false;
  const rules = [
    ...(unknown ? [["", "Unknown rule"]] : []),
    ["freestyle", `Freestyle: ${game.connect} or more`],
    ["standard", `Standard: exactly ${game.connect}`],
    ...(game.connect === 5 ? [["renju", "Renju: Black has fouls"]] : []),
    ["caro", `Caro: ${game.connect} unblocked, or more`],
    ["caro-exact", `Caro: exactly ${game.connect}, unblocked`],
  ];
  setOptions($("#rule"), game.rule ? rules : [], unknown ? "" : game.rule);
  $("#rows").hidden = !game.rule;
  $("#from-bottom").checked = state.fromBottom;
  $("#description").textContent = game.description ?? "";
  $("#description").hidden = !game.description;
  const options = [["", "You"], ...playerOptions(state.players)];
  seatMenus.forEach((menu, side) => menu.render(options, state.seats[side]));
});

$("#game").addEventListener("change", ({ target }) => {
  const chosen = state.setup.games.find(({ name }) => name === target.value) ?? state.game;
  const fits = chosen.rule !== null && (state.game.rule !== "renju" || chosen.connect === 5);
  newGame({ game: target.value, rule: fits ? state.game.rule : null });
});
$("#rule").addEventListener("change", ({ target }) => {
  if (!state.record) return newGame({ rule: target.value });
  const position = { ...positionAt(state.moves.length), rule: target.value };
  return study(position, { ...state.record, ruleKnown: true });
});
$("#from-bottom").addEventListener("change", ({ target }) => update({ fromBottom: target.checked }));
$("#swap").addEventListener("click", () => setSeats(state.seats.toReversed()));
