// Positions in and out: the text box, and loading and saving records.

import { ask, post, readRecords } from "./api.js";
import { $, $$, complain, html } from "./dom.js";
import { keepFile, keptFile } from "./files.js";
import { COLOURS, count } from "./format.js";
import { inTurn, movesSoFar, openStudy, showOnLine } from "./game.js";
import { positionOf, rowsFromBottom, shown, sideName, state, subscribe } from "./store.js";
import { ROOT, addListed, edit, endOf, listNodes, movesTo, newStudy } from "./tree.js";

const LONGEST_NOTE = 2000;

let shownPosition = null;
let edited = false; // the text box holds typing that has not been set

/** `key` is the file's, if it has been kept already. */
async function load(file, pick, key = null) {
  const limit = state.setup.max_record_bytes;
  if (file.size > limit) throw new Error(`The board loads files of up to ${limit / 2 ** 20} MiB.`);
  const query = { game: state.game.name, rule: state.game.rule ?? "", pick };
  const found = await readRecords(file, { ...query, from_bottom: rowsFromBottom() });
  const [{ game, rule, black, white, result, comment, warnings, nodes, ...rest }] = found.records;
  if (nodes.length === 0 && found.count === 1) throw new Error(`${file.name} holds no moves.`);
  const study = newStudy({
    black,
    white,
    result,
    note: warnings.join("\n").slice(0, LONGEST_NOTE),
    ruleKnown: rest.rule_known,
    statedRule: rest.stated_rule,
    file: found.count > 1 ? (key ?? (await keepFile(file))) : null,
    pick,
    count: found.count,
  });
  addListed(study, nodes);
  edit(study, ROOT, { comment });
  await openStudy(study, movesTo(study, endOf(study, ROOT)), { game: { name: game, rule } });
}

/** A seat as the command line would write it. */
function playerName({ player, level }) {
  if (player === null) return "human";
  return level && !player.includes("=") ? `${player}:level=${level}` : player;
}

async function save(suffix) {
  const { study, seats, game } = state;
  const names = COLOURS.map((colour, side) => [colour, study.record?.[colour] ?? playerName(seats[side])]);
  const saved = await post("save", {
    ...positionOf(movesTo(study, endOf(study, ROOT))),
    ...Object.fromEntries(names),
    cut: true,
    suffix,
    result: study.record?.result,
    stated_rule: study.record?.statedRule,
    comment: study.nodes[ROOT].comment,
    nodes: listNodes(study),
  });
  const href = URL.createObjectURL(saved);
  html("a", { href, download: `${game.name}${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The moves join the game as a variation, unless they have nothing to do with it. */
async function setPosition(text) {
  if (!text.trim()) {
    shownPosition = null; // so that the box is filled again
    throw new Error("Type or paste some moves first.");
  }
  const typed = { ...positionOf([text]), from_bottom: rowsFromBottom() };
  const { moves } = await ask("position", typed);
  const { nodes, record } = state.study;
  const related = record || nodes[ROOT].children.some((node) => nodes[node].move === moves[0]);
  if (related) return showOnLine(moves, { paused: true, swap2: null });
  return openStudy(newStudy(), moves);
}

/** The box follows the position, but never while someone types: a reply can come at any time. */
function renderPosition() {
  const position = movesSoFar().map(shown).join(state.frames ? " " : "");
  if (position === shownPosition) return;
  shownPosition = position;
  if (edited && $("#position-form").contains(document.activeElement)) return;
  $("#position").value = position;
  edited = false;
}

function resultText({ result }) {
  if (!result) return "";
  return `Result: ${result === "draw" ? "a draw" : `${sideName(COLOURS.indexOf(result))} won`}.`;
}

subscribe(() => {
  renderPosition();
  for (const button of $$("[data-save]")) {
    button.hidden = !state.game.suffixes.includes(button.dataset.save);
  }
  const { record } = state.study;
  const doubt = `It states no rule: ${state.game.rule} is assumed, and nothing is proven.`;
  const notes = record ? [resultText(record), !record.ruleKnown && doubt, record.note] : [];
  $("#facts").textContent = notes.filter(Boolean).join("\n");
  $("#facts").hidden = !notes.some(Boolean);
  $("#records").hidden = !record?.file;
  if (!record?.file) return;
  $("#pick").max = record.count;
  $("#record-count").textContent = `of ${count(record.count)}`;
  if (document.activeElement !== $("#pick")) $("#pick").value = record.pick;
});

$("#position").addEventListener("input", () => (edited = true));
$("#position-form").addEventListener("submit", (event) => {
  event.preventDefault();
  edited = false;
  document.activeElement.blur(); // so that the arrow keys step through the moves
  inTurn(setPosition)($("#position").value);
});
$("#load").addEventListener("click", () => $("#file").click());
$("#file").addEventListener("change", ({ target }) => {
  if (target.files.length > 0) inTurn(load)(target.files[0], 1);
  target.value = ""; // so that the same file can be loaded again
});
$("#pick").addEventListener("change", ({ target }) => {
  const [key, pick] = [state.study.record.file, target.valueAsNumber];
  if (target.reportValidity()) inTurn(async () => load(await keptFile(key), pick, key))();
});
for (const button of $$("[data-save]")) {
  button.addEventListener("click", () => save(button.dataset.save).catch(complain));
}
