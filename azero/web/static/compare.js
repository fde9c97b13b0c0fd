// Side by side: rollout MCTS and neural PUCT search the same position.

import { Job, ask } from "./api.js";
import { Board } from "./board.js";
import { $, html, setOptions } from "./dom.js";
import { chanceLabel, choiceLabel, count, percent, verdict } from "./format.js";
import { place } from "./game.js";
import { overlay } from "./overlay.js";
import { showRollsAbove } from "./rolls.js";
import { playerOptions } from "./settings.js";
import { finishedAt, mover, offered, positionAt, shown, state, subscribe, update } from "./store.js";
import { drawPosition } from "./table.js";

const BRANCHES = [3, 3, 1]; // of a node in the drawn tree, by its depth

const setCompare = (changes) => update({ compare: { ...state.compare, ...changes } });
const nets = () => state.players.filter((player) => player.kind === "net");

function chosenNet() {
  const names = nets().map((net) => net.name);
  return names.includes(state.analyst.player) ? state.analyst.player : names[0];
}

/** One move and the replies under it. */
function branch({ move, player, chance, prior, visits, value, proof, replies }, depth) {
  const wins = Math.round(visits * (1 + (value ?? 0))) / 2; // to the nearest half
  const share = chance ?? prior;
  const note = proof ?? (share === null || depth > 1 ? "" : `${chance === null ? "P " : ""}${percent(share)}`);
  const name = html("span", chance === null ? { title: shown(move) } : { class: "die", title: `${move}. ${chanceLabel(chance)}` }, shown(move));
  const label = html(
    "span",
    { class: "node" },
    html("b", {}, html("i", { class: `chip ${player}` }), name),
    `${count(wins)}/${count(visits)}`,
    html("small", { class: proof ?? "" }, note),
  );
  return html("li", {}, label, ...branches(replies, depth + 1));
}

function branches(candidates, depth = 0) {
  const items = candidates.slice(0, BRANCHES[depth] ?? 0).map((each) => branch(each, depth));
  return items.length > 0 ? [html("ul", {}, ...items)] : [];
}

class Panel {
  #job = new Job();
  #result = null; // {key, analysis} or {key, error}

  /** `kind` is rollout or net, and `player()` names who searches, if anyone can. */
  constructor(kind, player) {
    Object.assign(this, { kind, player, root: $(`#compare-${kind}`) });
    this.board = new Board($(".board", this.root), place);
    showRollsAbove(this.board.root);
    this.budget = $("input", this.root);
    this.budget.addEventListener("change", () => {
      if (this.budget.reportValidity()) setCompare({ [kind]: this.budget.valueAsNumber });
    });
  }

  render() {
    const { tactics, seed, [this.kind]: sims } = state.compare;
    const request = { ...positionAt(state.cursor), player: this.player(), sims, tactics, seed };
    const key = JSON.stringify(request);
    const visible = state.view === "compare";
    const wanted = visible && request.player && !finishedAt(state.cursor);
    const finish = (result) => {
      this.#result = { key, ...result };
      this.render();
    };
    this.#job.follow(
      wanted ? request : null,
      async (signal) => finish({ analysis: await ask("search", request, signal) }),
      (error) => finish({ error }),
    );
    if (!visible) return;

    const { analysis, error } = wanted && this.#result?.key === key ? this.#result : {};
    this.budget.max = state.setup.max_sims;
    if (document.activeElement !== this.budget) this.budget.value = sims;
    drawPosition(this.board, analysis ? overlay("share", analysis) : []);
    $(".tree", this.root).replaceChildren(...(analysis ? branches(analysis.moves) : []));
    $(".summary", this.root).replaceChildren(...this.#summary(analysis, error));
  }

  #summary(analysis, error) {
    const { connect, name } = state.game;
    if (!this.player()) return [`No net here plays ${connect ? `${connect} in a row` : name}.`];
    if (finishedAt(state.cursor)) return ["The game is over: step back to search a position."];
    if (!analysis) return [error?.message ?? "Searching…"];
    const { simulations, seconds } = analysis;
    const cost = `${count(simulations)} in ${count(Math.ceil(1000 * seconds))} ms`;
    const said = ` ${verdict(analysis, mover())}`;
    return [html("span", {}, html("b", {}, choiceLabel(analysis)), said), html("small", {}, cost)];
  }
}

const panels = [new Panel("rollout", () => "rollout"), new Panel("net", chosenNet)];

subscribe(() => {
  setOptions($("#compare-player"), playerOptions(nets()), chosenNet());
  $("#tactics").checked = state.compare.tactics;
  for (const panel of panels) panel.render();
});

$("#compare-player").addEventListener("change", ({ target }) => {
  update({ analyst: { player: target.value, sims: offered(target.value).sims } });
});
$("#tactics").addEventListener("change", ({ target }) => setCompare({ tactics: target.checked }));
$("#again").addEventListener("click", () => setCompare({ seed: state.compare.seed + 1 }));
