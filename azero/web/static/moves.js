// The list of moves with its variations, and what is said of the move on the board.

import { $, html } from "./dom.js";
import { COLOURS, chanceLabel } from "./format.js";
import { inTurn, showOnLine, visit } from "./game.js";
import { currentNode, rowsFromBottom, shown, state, subscribe, update } from "./store.js";
import { ROOT, edit, inGame, movesTo, newId, nextInLine, remove, setGame } from "./tree.js";

const DEEPEST_INDENT = 4;

function item(node, ply) {
  const { move, comment, bad, review, side, took, chance } = state.study.nodes[node];
  const marks = [
    took && html("i", { class: "took" }, ` takes ${took}`),
    (bad || review) && html("b", { class: "mark" }, bad === 2 || review?.mark === "missed win" ? "??" : "?"),
    comment && html("i", { class: "said", title: "Has a comment" }),
  ];
  // With extra turns, a move's number does not say who made it.
  const chip = state.game.extra_turns && side !== undefined && html("i", { class: `chip ${COLOURS[side]}` });
  const name = chance ? html("b", { class: "die", title: chanceLabel(chance) }, move) : shown(move);
  const parts = [html("small", {}, ply), chip, name, ...marks].filter(Boolean);
  return html("span", { "data-node": node }, ...parts);
}

/** The moves that follow `node` in its line. Each is followed by those that were tried in its place. */
function lineAfter(node, ply, depth) {
  const { study } = state;
  const kind = depth < DEEPEST_INDENT ? "variation indented" : "variation";
  const parts = [];
  for (; node !== undefined; ply++) {
    const next = nextInLine(study, node);
    if (next !== undefined) parts.push(item(next, ply + 1));
    for (const other of study.nodes[node].children.filter((each) => each !== next)) {
      parts.push(html("div", { class: kind }, item(other, ply + 1), ...lineAfter(other, ply + 1, depth + 1)));
    }
    node = next;
  }
  return parts;
}

function renderList() {
  const [list, { study }] = [$("#moves"), state];
  // Who made each move is known only once its line has been shown, so a new tip redraws the list.
  const needsFacts = state.game.extra_turns || state.game.has_chance;
  const signature = `${study.id} ${study.revision} ${needsFacts && state.tip} ${rowsFromBottom()}`;
  if (list.dataset.shown !== signature) {
    list.dataset.shown = signature;
    list.replaceChildren(...lineAfter(ROOT, 0, 0));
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
  $("#promote").disabled = inGame(state.study, currentNode());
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

/** For a change that loses something. The game as it was stays among the recent ones. */
const copyOfStudy = () => ({ ...structuredClone(state.study), id: newId() });

$("#promote").addEventListener(
  "click",
  inTurn(() => {
    const study = copyOfStudy();
    setGame(study, state.tip);
    update({ study });
  }),
);
$("#delete").addEventListener(
  "click",
  inTurn(() => {
    const [study, node] = [copyOfStudy(), currentNode()];
    if (node === ROOT) return;
    remove(study, node);
    return showOnLine(movesTo(study, study.nodes[node].parent), { study, paused: true });
  }),
);
