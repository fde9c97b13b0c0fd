// The menus: the game, the rule, and who plays each colour how strongly.

import { $, setOptions } from "./dom.js";
import { gameLabel, playerLabel, strengthLabel } from "./format.js";
import { newGame, setSeats } from "./game.js";
import { offered, state, subscribe } from "./store.js";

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
  const rules = [
    ["freestyle", `Freestyle: ${game.connect} or more`],
    ["standard", `Standard: exactly ${game.connect}`],
  ];
  setOptions($("#rule"), game.rule ? rules : [], game.rule);
  $("#description").textContent = game.description ?? "";
  $("#description").hidden = !game.description;
  const options = [["", "You"], ...playerOptions(state.players)];
  seatMenus.forEach((menu, side) => menu.render(options, state.seats[side]));
});

$("#game").addEventListener("change", ({ target }) => {
  const hasRules = state.setup.games.find(({ name }) => name === target.value)?.rule !== null;
  newGame({ game: target.value, rule: hasRules ? state.game.rule : null });
});
$("#rule").addEventListener("change", ({ target }) => newGame({ rule: target.value }));
$("#swap").addEventListener("click", () => setSeats(state.seats.toReversed()));
