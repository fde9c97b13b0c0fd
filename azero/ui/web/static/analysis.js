// The analysis panel. It searches the position on the board, then the rest of the game.

import { Job, search } from "./api.js";
import { drawChart } from "./chart.js";
import { $, $$, html } from "./dom.js";
import { count, percent, signed, verdict } from "./format.js";
import { analysts, goTo } from "./game.js";
import { PlayerMenu, playerOptions } from "./settings.js";
import { finishedAt, offered, positionAt, shown, state, subscribe, update, winnerAt } from "./store.js";

const ROWS = 4;
const MOST_KEPT = 2000;
const PROVEN = { win: [1, 0, 0], draw: [0, 1, 0], loss: [0, 0, 1] };

const results = new Map(); // by request, oldest first
const job = new Job();

const active = () => state.analysing && state.view === "play";
const allPlies = () => [...Array(state.moves.length + 1).keys()];

function requestAt(ply) {
  const { player, sims } = state.analyst;
  return { ...positionAt(ply), player, sims, tactics: sims !== 0 };
}

const resultAt = (ply) => results.get(JSON.stringify(requestAt(ply)));

export const currentAnalysis = () => (active() ? resultAt(state.cursor) : undefined);

async function analyseGame(signal) {
  const { cursor } = state;
  const nearestFirst = allPlies().sort((a, b) => Math.abs(a - cursor) - Math.abs(b - cursor));
  for (const ply of nearestFirst) {
    if (signal.aborted) return;
    if (finishedAt(ply) || resultAt(ply)) continue;
    const request = requestAt(ply);
    results.set(JSON.stringify(request), await search(request, signal));
    if (results.size > MOST_KEPT) results.delete(results.keys().next().value);
    update({});
  }
}

/** The chances that Black wins, of a draw, and that White wins; undefined until searched. */
function chancesAt(ply) {
  if (finishedAt(ply)) return PROVEN[{ black: "win", draw: "draw", white: "loss" }[winnerAt(ply)]];
  const result = resultAt(ply);
  if (!result) return undefined;
  const { proof, wdl, value } = result;
  const mover = PROVEN[proof] ?? wdl ?? [(1 + value) / 2, 0, (1 - value) / 2];
  return ply % 2 === 0 ? mover : mover.toReversed();
}

function row({ move, prior, visits, value, proof }) {
  const cells = [
    html("th", { scope: "row" }, shown(move)),
    html("td", {}, prior === null ? "–" : `${(100 * prior).toFixed(1)}%`),
    html("td", {}, count(visits)),
    html("td", { class: proof ?? "" }, proof ?? (value === null ? "–" : signed(value))),
  ];
  return html("tr", {}, ...cells);
}

function renderResult() {
  const result = currentAnalysis();
  const waiting = finishedAt(state.cursor) ? "The game is over." : "Searching…";
  const best = () => [html("b", {}, shown(result.move)), `: ${verdict(result, state.cursor % 2)}`];
  $("#verdict").replaceChildren(...(result ? best() : [waiting]));
  // Empty rows keep the panel from jumping as results come and go.
  const blank = () => html("tr", {}, html("td", { colspan: 4 }));
  const rows = Array.from({ length: ROWS }, (_, rank) => result?.moves[rank]);
  $("#candidates tbody").replaceChildren(...rows.map((each) => (each ? row(each) : blank())));
  $("#line").textContent = result ? `Best line: ${result.line.map(shown).join(" ")}` : "";
}

function renderChances() {
  const chances = allPlies().map(chancesAt);
  drawChart($("#chart"), chances, state.cursor);
  const entry = (name, index) => {
    const share = chances[state.cursor] ? percent(chances[state.cursor][index]) : "–";
    return html("span", {}, html("i", { class: `key ${name.toLowerCase()}` }), `${name} ${share}`);
  };
  $("#chances").replaceChildren(...["Black", "Draw", "White"].map(entry));
}

const menu = new PlayerMenu($("#analyst"), $("#analyst-sims"), (analyst) => update({ analyst }));

subscribe(() => {
  $("#analysing").checked = state.analysing;
  $("#analysis").hidden = !state.analysing;
  const inputs = [requestAt(state.moves.length), state.cursor];
  job.follow(active() ? inputs : null, analyseGame);
  if (!active()) return;
  for (const radio of $$("[name=overlay]")) radio.checked = radio.value === state.overlay;
  $("[name=overlay][value=prior]").disabled = offered(state.analyst.player).kind !== "net";
  menu.render(playerOptions(analysts(state.players)), state.analyst);
  renderResult();
  renderChances();
});

$("#analysing").addEventListener("change", ({ target }) => update({ analysing: target.checked }));
$(".segments").addEventListener("change", ({ target }) => update({ overlay: target.value }));
$("#chart").addEventListener("click", (event) => {
  const { left, width } = $("#chart").getBoundingClientRect();
  goTo(Math.round(((event.clientX - left) / width) * state.moves.length));
});
