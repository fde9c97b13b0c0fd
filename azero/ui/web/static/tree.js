// A study is one game with every line that was tried in it. These functions know nothing else.
//
// Its `nodes` are a list, so that it can be stored as JSON. Node 0 is the empty board, and first
// children make the main line.

export const ROOT = 0;

const newNode = (move, parent) => ({ move, parent, children: [], comment: "" });
export const newId = () => Math.random().toString(36).slice(2);

/**
 * `record` is {black, white, result, note, ruleKnown, statedRule, file, pick, count}, if it was
 * loaded. `reviewed` is the last node of the line that was last reviewed.
 */
export function newStudy(record = null) {
  return { id: newId(), revision: 0, nodes: [newNode(null, null)], record, reviewed: null };
}

/** Change a node. Whoever draws or stores the study sees that by its `revision`. */
export function edit(study, node, changes) {
  Object.assign(study.nodes[node], changes);
  study.revision += 1;
}

/** The node after `moves` from `node`. A new move ranks last, but above any that was taken back. */
export function reach(study, node, moves) {
  const { nodes } = study;
  for (const move of moves) {
    const { children } = nodes[node];
    let child = children.find((each) => nodes[each].move === move);
    if (child === undefined) {
      child = nodes.push(newNode(move, node)) - 1;
      const kept = children.findLastIndex((each) => !nodes[each].takenBack) + 1;
      edit(study, node, { children: children.toSpliced(kept, 0, child) });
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

/** The last node of the line that goes on from `node`. */
export function endOf({ nodes }, node) {
  while (nodes[node].children.length > 0) node = nodes[node].children[0];
  return node;
}

export const onMainLine = (study, node) => pathTo(study, endOf(study, ROOT)).includes(node);

function unlink(study, node, first) {
  const { parent } = study.nodes[node];
  const others = study.nodes[parent].children.filter((each) => each !== node);
  edit(study, parent, { children: [...first, ...others] });
}

export function remove(study, node) {
  unlink(study, node, []);
  if (pathTo(study, study.reviewed).includes(node)) study.reviewed = null;
}

export function promote(study, node) {
  for (const at of pathTo(study, node).slice(1)) {
    unlink(study, at, [at]);
    edit(study, at, { takenBack: false });
  }
}

/** The moves as the server takes them: each after its parent, and a line whole before the next. */
export function listNodes({ nodes }) {
  const listed = [];
  const below = (node, number) => nodes[node].children.map((child) => [child, number]).reverse();
  const waiting = below(ROOT, 0);
  while (waiting.length > 0) {
    const [node, parent] = waiting.pop();
    const { move, comment, bad, review } = nodes[node];
    const said = review && !comment.includes(review.comment) ? review.comment : "";
    const text = [comment, said].filter(Boolean).join("\n\n");
    waiting.push(...below(node, listed.push({ parent, move, comment: text, bad: !!(bad || review) })));
  }
  return listed;
}

/** The reverse of `listNodes`, into a new study. */
export function addListed(study, listed) {
  for (const { parent, move, comment, bad } of listed) {
    edit(study, reach(study, parent, [move]), { comment, bad });
  }
}
