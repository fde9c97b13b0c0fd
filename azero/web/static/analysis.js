// The analysis panel: the search of the position on the board, and the chances over the game.

import { Chart } from "./chart.js";
import { $, $$, html, setChildren, sleep } from "./dom.js";
import { choiceLabel, count, percent, signed, verdict } from "./format.js";
import { WATCH_MS, analysts, goTo, step, tryLine } from "./game.js";
import { markedPlies } from "./review.js";
import { active, deepProofAt, judgements, searchAtCursor } from "./searches.js";
import { PlayerMenu, playerOptions } from "./settings.js";
import { atEnd, finishedAt, mover, moverAt, offered, rollsAt, shown, sideName, state, subscribe, update, winnerAt } from "./store.js";

const ROWS = 4;
const SHORT_NAME = 7; // characters, which fit a quarter of the table
const ENDINGS = { black: [1, 0, 0], draw: [0, 1, 0], white: [0, 0, 1] };
const PROVEN_VALUES = { win: 1, draw: 0, loss: -1 };

const hasPriors = () => offered(state.analyst.player).kind === "net";

export const chosenOverlay = () => (state.overlay === "prior" && !hasPriors() ? "visits" : state.overlay);

/** The chances that Black wins, of a draw, and that White wins; undefined until searched. */
function chancesAt(ply, judgement) {
  if (finishedAt(ply)) return ENDINGS[winnerAt(ply)];
  if (!judgement) return undefined;
  const { standing, analysis } = judgement;
  const proof = standing.proof ?? deepProofAt(ply);
  const value = PROVEN_VALUES[proof] ?? standing.value;
  const draw = proof === "draw" ? 1 : Math.min(analysis.wdl?.[1] ?? 0, 1 - Math.abs(value));
  const chances = [(1 - draw + value) / 2, draw, (1 - draw - value) / 2];
  return moverAt(ply) === 0 ? chances : chances.toReversed();
}

function row({ move, chance, prior, visits, value, proof }) {
  const share = chance ?? prior;
  const cells = [
    html("th", { scope: "row", title: shown(move) }, shown(move)),
    html("td", {}, share === null ? "–" : `${(100 * share).toFixed(1)}%`),
    html("td", {}, count(visits)),
    html("td", { class: proof ?? "" }, proof ?? (value === null ? "–" : signed(value))),
  ];
  return html("tr", {}, ...cells);
}

function renderResult() {
  const { analysis, done, error } = searchAtCursor();
  const waiting = finishedAt(state.cursor) ? "The game is over." : (error ?? "Searching…");
  const best = () => [html("b", {}, choiceLabel(analysis)), ` ${verdict(analysis, mover())}`];
  $("#verdict").replaceChildren(...(analysis ? best() : [waiting]));
  $("#depth").textContent = analysis ? `${count(analysis.simulations)} sims${done ? "" : "…"}` : "";
  const [what, share] = $$("#candidates thead th");
  [what.textContent, share.textContent] = rollsAt(state.cursor) ? ["Roll", "Chance"] : ["Move", "Prior"];
  $("#candidates").classList.toggle("long-names", !!analysis?.moves.some(({ move }) => move.length > SHORT_NAME));
  // Empty rows keep the panel from jumping as results come and go.
  const blank = () => html("tr", {}, html("td", { colspan: 4 }));
  const rows = Array.from({ length: ROWS }, (_, rank) => analysis?.moves[rank]);
  $("#candidates tbody").replaceChildren(...rows.map((each) => (each ? row(each) : blank())));
  const moves = (analysis?.line ?? []).map(shown);
  const kind = (ply) => (analysis.line_chances[ply] === null ? {} : { class: "die" });
  const links = moves.map((move, ply) => html("span", { "data-plies": ply + 1, ...kind(ply) }, move));
  setChildren($("#line"), [moves, analysis?.line_chances], links);
  $("#play-out").disabled = !analysis?.proof;
}

/** The numbers under the chart, for the ply under the pointer or else on the board. */
function readout(ply, chances) {
  const entry = (name, kind, index) => {
    const share = chances ? percent(chances[index]) : "–";
    return html("span", {}, html("i", { class: `key ${kind}` }), `${name} ${share}`);
  };
  $("#chances").replaceChildren(
    html("b", {}, ply === 0 ? "Start" : `${ply}. ${shown(state.moves[ply - 1])}`),
    entry(sideName(0), "black", 0),
    entry("Draw", "draw", 1),
    entry(sideName(1), "white", 2),
  );
}

const chart = new Chart($("#chart"), readout, goTo);
const menu = new PlayerMenu($("#analyst"), $("#analyst-sims"), "sims", (analyst) => update({ analyst }));

subscribe(() => {
  $("#analysing").checked = state.analysing;
  $("#analysis").hidden = !state.analysing;
  if (!active()) return;
  for (const radio of $$("[name=overlay]")) radio.checked = radio.value === chosenOverlay();
  $("[name=overlay][value=prior]").disabled = !hasPriors();
  menu.render(playerOptions(analysts(state.players)), state.analyst);
  renderResult();
  const { found } = judgements();
  const chances = [...Array(state.moves.length + 1).keys()].map((ply) => chancesAt(ply, found[ply]));
  chart.draw(chances, state.cursor, markedPlies());
});

/** Step through a proven line to its end, unless the user goes elsewhere meanwhile. */
async function playOut() {
  await tryLine(searchAtCursor().analysis.line, 1);
  const { study, tip } = state;
  for (let { cursor } = state; !atEnd(); cursor++) {
    await sleep(WATCH_MS);
    if (state.study !== study || state.tip !== tip || state.cursor !== cursor) return;
    await step(1);
  }
}

$("#analysing").addEventListener("change", ({ target }) => {
  update({ analysing: target.checked, reviewing: false });
});
$(".segments").addEventListener("change", ({ target }) => update({ overlay: target.value }));
$("#line").addEventListener("click", ({ target }) => {
  const { plies } = target.dataset;
  if (plies) tryLine(searchAtCursor().analysis.line, Number(plies));
});
$("#play-out").addEventListener("click", playOut);
