// The list of moves with its variations, and what is said of the move on the board.

import { $, html } from "./dom.js";
import { inTurn, showOnLine, visit } from "./game.js";
import { currentNode, rowsFromBottom, shown, state, subscribe, update } from "./store.js";
import { ROOT, edit, movesTo, newId, onMainLine, promote, remove } from "./tree.js";

const DEEPEST_INDENT = 4;

function item(node, ply) {
  const { move, comment, bad, review } = state.study.nodes[node];
  const marks = [
    (bad || review) && html("b", { class: "mark" }, review?.mark === "missed win" ? "??" : "?"),
    comment && html("i", { class: "said", title: "Has a comment" }),
  ];
  const parts = [html("small", {}, ply), shown(move), ...marks.filter(Boolean)];
  return html("span", { "data-node": node }, ...parts);
}

/** The line that starts with `first`. Each move is followed by those tried in its place. */
function line(first, firstPly, depth) {
  const { nodes } = state.study;
  const parts = [];
  for (let node = first, ply = firstPly; node !== undefined; node = nodes[node].children[0], ply++) {
    parts.push(item(node, ply));
    const [main, ...others] = nodes[nodes[node].parent].children;
    if (node !== main) continue;
    const kind = depth < DEEPEST_INDENT ? "variation indented" : "variation";
    parts.push(...others.map((other) => html("div", { class: kind }, ...line(other, ply, depth + 1))));
  }
  return parts;
}

function renderList() {
  const [list, { study }] = [$("#moves"), state];
  const signature = `${study.id} ${study.revision} ${rowsFromBottom()}`;
  if (list.dataset.shown !== signature) {
    list.dataset.shown = signature;
    list.replaceChildren(...line(study.nodes[ROOT].children[0], 1, 0));
  }
  const [before, current] = [$("[aria-current]", list), $(`[data-node="${currentNode()}"]`, list)];
  if (before && before === current) return;
  before?.removeAttribute("aria-current");
  current?.setAttribute("aria-current", true);
  // scrollIntoView would scroll the whole page on a phone.
  list.scrollTop = current ? current.offsetTop - (list.clientHeight - current.offsetHeight) / 2 : 0;
}

// The node whose comment is in the box. While someone types, the computer's move must not change it.
let commented = null;

function renderComment() {
  const box = $("#comment");
  if (document.activeElement === box && commented.study === state.study) return;
  commented = { study: state.study, node: currentNode() };
  box.value = state.study.nodes[commented.node].comment;
  box.placeholder = state.cursor === 0 ? "Comment on the game" : "Comment on this move";
}

subscribe(() => {
  renderList();
  renderComment();
  $("#promote").disabled = onMainLine(state.study, currentNode());
  $("#delete").disabled = state.cursor === 0 || state.swap2 !== null;
});

$("#moves").addEventListener("click", ({ target }) => {
  const node = target.closest("[data-node]")?.dataset.node;
  if (node) visit(Number(node));
});
$("#comment").addEventListener("input", ({ target }) => {
  edit(commented.study, commented.node, { comment: target.value });
  update({});
});
$("#comment").addEventListener("blur", () => state.game && renderComment());
$("#promote").addEventListener(
  "click",
  inTurn(() => {
    promote(state.study, state.tip);
    update({});
  }),
);
$("#delete").addEventListener(
  "click",
  inTurn(() => {
    // In a copy, so that the game as it was stays among the recent ones.
    const [study, node] = [{ ...structuredClone(state.study), id: newId() }, currentNode()];
    if (node === ROOT) return;
    remove(study, node);
    return showOnLine(movesTo(study, study.nodes[node].parent), { study, paused: true });
  }),
);
