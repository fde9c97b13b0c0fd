// Records in and out: loading a file, picking one of its games, and saving.
//
// The page keeps the file that it loaded. To save, the server edits that file, so that its other
// games and all that the page does not show come back as they were.

import { readRecord, writeRecord } from "./api.js";
import { formerCredits, isFixed, ownPlayers, recordCredits, resultText, savedCredits } from "./credits.js";
import { $, $$, html } from "./dom.js";
import { keepFile, keptFile } from "./files.js";
import { count } from "./format.js";
import { inTurn, openStudy } from "./game.js";
import { bringBack, changedGame } from "./recent.js";
import { positionOf, rowsFromBottom, state, subscribe, update } from "./store.js";
import { ROOT, addListed, edit, gameMoves, isUntouched, leadsTo, listNodes, markUntouched, newStudy, reach, setGame } from "./tree.js";

const LONGEST_NOTE = 2000;

/** Without `pick`, the first game that can be read. `key` is the file's, if it is kept already. */
async function load(file, pick = "", key = null) {
  const limit = state.setup.max_record_bytes;
  if (file.size > limit) throw new Error(`The board loads files of up to ${limit / 2 ** 20} MiB.`);
  const query = { game: state.game.name, rule: state.game.rule ?? "", pick };
  const found = await readRecord(file, { ...query, from_bottom: rowsFromBottom() });
  const { black, white, result, nodes } = found;
  if (nodes.length === 0 && found.count === 1) throw new Error(`${file.name} holds no moves.`);
  const study = newStudy();
  addListed(study, nodes);
  edit(study, ROOT, { comment: found.comment });
  setGame(study, reach(study, ROOT, found.moves));
  study.reviewed = nodes.some((node) => node.review) ? study.end : null;
  study.players = ownPlayers(found);
  markUntouched(study);
  study.record = {
    black,
    white,
    result,
    end: study.end,
    // The user's own unfinished game may be played on. Anyone else's stays as it is.
    isOpen: !result && (study.players !== null || !(black || white)),
    continued: false,
    note: [found.summary, ...found.warnings].filter(Boolean).join("\n").slice(0, LONGEST_NOTE),
    ruleKnown: found.rule_known,
    setUp: found.set_up,
    name: file.name,
    suffix: found.suffix, // null unless the server can edit this format
    source: found.source,
    file: key ?? (await keepFile(file)),
    pick: found.pick,
    count: found.count,
  };
  await openStudy(study, { game: { name: found.game, rule: found.rule } });
}

/** The file that the game came from, with its place there; or else the game's own part of it. */
async function sourceOf({ file, pick, count: games, source }) {
  const whole = await keptFile(file);
  if (whole) return [whole, pick];
  if (games > 1) update({ notice: "The browser no longer has the file's other games, so this one is saved alone." });
  return [new Blob([Uint8Array.from(atob(source), (byte) => byte.charCodeAt(0))]), 1];
}

/** The study as a file in that format. */
async function savedFile(suffix) {
  const study = structuredClone(state.study);
  const [{ record }, credits] = [study, savedCredits()];
  const isOtherGame = isFixed(study) && !leadsTo(study, study.end, record.end);
  if (isOtherGame && (record.black || record.white || record.result)) {
    const comment = [study.nodes[record.end].comment, formerCredits(record)].filter(Boolean).join("\n\n");
    edit(study, record.end, { comment });
  }
  const [source, pick] = record?.suffix === suffix ? await sourceOf(record) : [];
  const notes = { comment: study.nodes[ROOT].comment, nodes: listNodes(study) };
  const game = { ...positionOf(gameMoves(study)), cut: true, suffix, pick, ...credits, ...notes };
  const keepsName = source && record.name.toLowerCase().replace(/\.gz$/, "").endsWith(suffix);
  const name = keepsName ? record.name : state.game.name.replace(/\.py(?=:|$)/, "").replace(/[:,]/g, "-") + suffix;
  return new File([await writeRecord(game, source)], name);
}

async function save(suffix) {
  const file = await savedFile(suffix);
  const href = URL.createObjectURL(file);
  html("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Changes to this game go into the kept file first, so that one save has those to every game. Where
 * the server cannot edit that format, a changed game comes back from among the recent ones.
 */
async function pickGame(pick) {
  const { record } = state.study;
  const changed = !record.suffix && changedGame(record.file, pick);
  if (changed) return bringBack(changed);
  let file = await keptFile(record.file);
  if (!file) throw new Error("The browser no longer has that file: load it again.");
  if (record.suffix && !isUntouched(state.study)) {
    file = new File([await savedFile(record.suffix)], file.name);
    await keepFile(file, record.file);
  }
  return load(file, pick, record.file);
}

subscribe(() => {
  for (const button of $$("[data-save]")) {
    button.hidden = !state.game.suffixes.includes(button.dataset.save);
  }
  const { record } = state.study;
  const doubt = `It states no rule: ${state.game.rule} is assumed, and nothing is proven.`;
  const notes = record ? [resultText(recordCredits(state.study).result), !record.ruleKnown && doubt, record.note] : [];
  $("#facts").textContent = notes.filter(Boolean).join("\n");
  $("#facts").hidden = !notes.some(Boolean);
  $("#records").hidden = !(record?.count > 1);
  if ($("#records").hidden) return;
  $("#pick").max = record.count;
  $("#record-count").textContent = `of ${count(record.count)}`;
  if (document.activeElement !== $("#pick")) $("#pick").value = record.pick;
});

$("#load").addEventListener("click", () => $("#file").click());
$("#file").addEventListener("change", ({ target }) => {
  if (target.files.length > 0) inTurn(load)(target.files[0]);
  target.value = ""; // so that the same file can be loaded again
});
$("#pick").addEventListener("change", ({ target }) => {
  if (target.reportValidity()) inTurn(pickGame)(target.valueAsNumber);
});
for (const button of $$("[data-save]")) {
  button.addEventListener("click", () => inTurn(save)(button.dataset.save));
}
