// A study is one game with every line that was tried in it. These functions know nothing else.
//
// Its `nodes` are a list, so that it can be stored as JSON. Node 0 is the empty board. The game
// runs from there to the node `end`, through first children. Any other move is a variation, even
// one that goes on from the game's last position. Only `setGame` and `remove` change the game.

export const ROOT = 0;
export const HUMAN = "human"; // the user's name in a record

// A move that was played in the game also has `by`, its player's name. Once its line has been shown,
// a node has its `side`, the seeds that it `took`, and any `winner` that it left. A roll is nobody's
// move, and has its `chance`.
const newNode = (move, parent) => ({ move, parent, children: [], comment: "", bad: 0, review: null });
export const newId = () => Math.random().toString(36).slice(2);

export function newStudy() {
  return {
    id: newId(),
    revision: 0,
    untouchedAt: 0, // the last revision that held none of the user's work
    nodes: [newNode(null, null)],
    end: ROOT,
    redo: null, // where the game ended before moves were taken back
    players: null, // the names of Black and White, who make its next moves. See seats.js
    record: null, // what the file said, if the game was loaded: see records.js
    reviewed: null, // the last node of the line that was last reviewed
    swap2Steps: [], // {node, swap2, seats} before each of the human's steps in that opening
    opening: 0, // how many stones swap2 placed
  };
}

/** A study from the browser's storage, which an earlier version of the page may have put there. */
export function restored(stored) {
  const { seats, ...rest } = stored;
  const study = { ...newStudy(), end: null, ...rest };
  if (seats) study.players = seats.map(({ player, level }) => (level ? `${player}:level=${level}` : (player ?? HUMAN)));
  study.end ??= endOf(study, ROOT);
  if (study.record) study.record.end ??= study.end;
  for (const node of study.nodes) {
    node.bad = Number(node.bad ?? 0);
    node.review = node.review ? { verdict: node.review.comment, ...node.review } : null;
  }
  return study;
}

/** Change a node. Whoever draws or stores the study sees that by its `revision`. */
export function edit(study, node, changes) {
  Object.assign(study.nodes[node], changes);
  study.revision += 1;
}

export const isUntouched = (study) => study.revision === study.untouchedAt;
export const markUntouched = (study) => (study.untouchedAt = study.revision);

/** Who made the move of that number, counted from 1. In gomoku no node says so, and they alternate. */
export const sideOf = ({ nodes }, node, number) => nodes[node].side ?? (number + 1) % 2;

export const childOf = ({ nodes }, node, move) => nodes[node].children.find((each) => nodes[each].move === move);

/** The node after `moves` from `node`. A new move is added as the last variation. */
export function reach(study, node, moves) {
  for (const move of moves) {
    let child = childOf(study, node, move);
    if (child === undefined) {
      child = study.nodes.push(newNode(move, node)) - 1;
      edit(study, node, { children: [...study.nodes[node].children, child] });
    }
    node = child;
  }
  return node;
}

/** The nodes from the root down to `node`. */
export function pathTo({ nodes }, node) {
  const path = [];
  for (let at = node; at !== null; at = nodes[at].parent) path.push(at);
  return path.reverse();
}

export const movesTo = (study, node) => pathTo(study, node).slice(1).map((at) => study.nodes[at].move);
export const gameMoves = (study) => movesTo(study, study.end);
export const leadsTo = (study, node, later) => pathTo(study, later).includes(node);
export const inGame = (study, node) => leadsTo(study, node, study.end);

/** Who has won on the board when the line reaches `node`, or "draw"; else null. */
export const winnerIn = (study, node) => pathTo(study, node).map((at) => study.nodes[at].winner).find(Boolean) ?? null;

/** The move that follows `node` in its own line. The game's last move has none. */
export const nextInLine = (study, node) => (node === study.end ? undefined : study.nodes[node].children[0]);

/** The last node of the line that `node` is in. */
export function endOf(study, node) {
  while (nextInLine(study, node) !== undefined) node = nextInLine(study, node);
  return node;
}

function unlink(study, node, first) {
  const { parent } = study.nodes[node];
  const others = study.nodes[parent].children.filter((each) => each !== node);
  edit(study, parent, { children: [...first, ...others] });
}

/** Make the moves up to `node` the game. Those of the game before stay, as a variation. */
export function setGame(study, node) {
  if (node === study.end) return;
  const longest = study.redo ?? study.end;
  study.redo = node !== longest && leadsTo(study, node, longest) ? longest : null;
  study.end = node;
  study.revision += 1;
  for (const at of pathTo(study, node).slice(1)) unlink(study, at, [at]);
}

export function remove(study, node) {
  const { parent } = study.nodes[node];
  unlink(study, node, []);
  if (leadsTo(study, node, study.end)) study.end = parent;
  if (leadsTo(study, node, study.redo)) study.redo = null;
  if (leadsTo(study, node, study.reviewed)) study.reviewed = null;
  study.swap2Steps = study.swap2Steps.filter((step) => !leadsTo(study, node, step.node));
}

export function clearReview(study) {
  study.nodes.forEach((_, node) => edit(study, node, { review: null }));
  study.reviewed = null;
}

/** The moves as the server takes them: each after its parent, and a line whole before the next. */
export function listNodes({ nodes }) {
  const listed = [];
  const below = (node, number) => nodes[node].children.map((child) => [child, number]).reverse();
  const waiting = below(ROOT, 0);
  while (waiting.length > 0) {
    const [node, parent] = waiting.pop();
    const { move, comment, bad, review } = nodes[node];
    waiting.push(...below(node, listed.push({ parent, move, comment, bad, review })));
  }
  return listed;
}

/** The reverse of `listNodes`, into a new study. */
export function addListed(study, listed) {
  for (const { parent, move, ...notes } of listed) edit(study, reach(study, parent, [move]), notes);
}
