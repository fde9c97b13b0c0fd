// Positions in and out: the text box, and loading and saving records.

import { readRecords, writeRecord } from "./api.js";
import { $, $$, complain, html, setOptions } from "./dom.js";
import { COLOURS } from "./format.js";
import { study } from "./game.js";
import { positionAt, state, subscribe } from "./store.js";

const LONGEST_NOTE = 2000;

let records = []; // the games in the file that was loaded last
let shownPosition = null;
let edited = false; // the text box holds typing that has not been set

function open(index) {
  const { game, rule, position, black, white, comment, warnings } = records[index];
  const note = [comment, ...warnings].filter(Boolean).join("\n").slice(0, LONGEST_NOTE);
  study({ game, rule, position }, { black, white, note, index });
}

async function load(file) {
  const limit = state.setup.max_record_bytes;
  if (file.size > limit) throw new Error(`The board loads files of up to ${limit / 2 ** 20} MiB.`);
  records = await readRecords(file, state.game.name);
  open(0);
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
  const { position } = positionAt(state.cursor);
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
  $("#comment").textContent = state.record?.note ?? "";
  $("#comment").hidden = !state.record?.note;
  const several = state.record && records.length > 1 ? records : [];
  const options = several.map((_, index) => [index, `Game ${index + 1} of ${records.length}`]);
  setOptions($("#records"), options, state.record?.index);
});

$("#position").addEventListener("input", () => (edited = true));
$("#position-form").addEventListener("submit", (event) => {
  event.preventDefault();
  edited = false;
  study(positionAt(0, $("#position").value));
});
$("#load").addEventListener("click", () => $("#file").click());
$("#file").addEventListener("change", async ({ target }) => {
  if (target.files.length > 0) await load(target.files[0]).catch(complain);
  target.value = ""; // so that the same file can be loaded again
});
$("#records").addEventListener("change", ({ target }) => open(Number(target.value)));
for (const button of $$("[data-save]")) {
  button.addEventListener("click", () => save(button.dataset.save).catch(complain));
}
