// Positions in and out: the text box, and loading and saving records.

import { readRecords, writeRecord } from "./api.js";
import { $, $$, complain, html } from "./dom.js";
import { COLOURS, count } from "./format.js";
import { study } from "./game.js";
import { positionAt, rowsFromBottom, shown, state, subscribe } from "./store.js";

const LONGEST_NOTE = 2000;

let loaded = null; // {file, count}: the server reads it again for each game that is picked
let shownPosition = null;
let edited = false; // the text box holds typing that has not been set

async function load(file, pick) {
  const limit = state.setup.max_record_bytes;
  if (file.size > limit) throw new Error(`The board loads files of up to ${limit / 2 ** 20} MiB.`);
  const query = { game: state.game.name, rule: state.game.rule ?? "", pick };
  const found = await readRecords(file, { ...query, from_bottom: rowsFromBottom() });
  loaded = { file, count: found.count };
  const [{ game, rule, position, black, white, comment, warnings, rule_known }] = found.records;
  const note = [comment, ...warnings].filter(Boolean).join("\n").slice(0, LONGEST_NOTE);
  study({ game, rule, position }, { black, white, note, pick, ruleKnown: rule_known });
}

async function save(suffix) {
  const names = COLOURS.map((colour, side) => {
    const { player, sims } = state.seats[side];
    const budget = sims === 0 ? "sims=0,tactics=off" : `sims=${sims}`;
    const options = sims === null ? "" : `${player.includes("=") ? "," : ":"}${budget}`;
    return [colour, state.record?.[colour] ?? (player === null ? "human" : player + options)];
  });
  const game = { ...positionAt(state.moves.length), ...Object.fromEntries(names) };
  const href = URL.createObjectURL(await writeRecord({ ...game, suffix }));
  html("a", { href, download: `${state.game.name}${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The box follows the position, but never while someone types: a reply can come at any time. */
function renderPosition() {
  const position = state.moves.slice(0, state.cursor).map(shown).join(state.frames ? " " : "");
  if (position === shownPosition) return;
  shownPosition = position;
  if (edited && $("#position-form").contains(document.activeElement)) return;
  $("#position").value = position;
  edited = false;
}

subscribe(() => {
  renderPosition();
  for (const button of $$("[data-save]")) {
    button.hidden = !state.game.suffixes.includes(button.dataset.save);
  }
  const doubt = `It states no rule: ${state.game.rule} is assumed, and nothing is proven.`;
  const notes = [state.record?.ruleKnown === false && doubt, state.record?.note];
  $("#comment").textContent = notes.filter(Boolean).join("\n");
  $("#comment").hidden = !notes.some(Boolean);
  $("#records").hidden = !(state.record && loaded?.count > 1);
  if ($("#records").hidden) return;
  $("#pick").max = loaded.count;
  $("#record-count").textContent = `of ${count(loaded.count)}`;
  if (document.activeElement !== $("#pick")) $("#pick").value = state.record.pick;
});

$("#position").addEventListener("input", () => (edited = true));
$("#position-form").addEventListener("submit", (event) => {
  event.preventDefault();
  edited = false;
  study({ ...positionAt(0, $("#position").value), from_bottom: rowsFromBottom() });
});
$("#load").addEventListener("click", () => $("#file").click());
$("#file").addEventListener("change", async ({ target }) => {
  if (target.files.length > 0) await load(target.files[0], 1).catch(complain);
  target.value = ""; // so that the same file can be loaded again
});
$("#pick").addEventListener("change", ({ target }) => {
  if (target.reportValidity()) load(loaded.file, target.valueAsNumber).catch(complain);
});
for (const button of $$("[data-save]")) {
  button.addEventListener("click", () => save(button.dataset.save).catch(complain));
}
