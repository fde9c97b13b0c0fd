// Draws a board in SVG, and lets the mouse, a finger and the keyboard choose a move.

import { $, html, svg } from "./dom.js";
import { COLOURS } from "./format.js";
import { MoveButtons } from "./move_buttons.js";
import { STORE_ROOM, pitLabel, seedShapes, stores, storesLabel } from "./pits.js";
import { hasXAndO, rowsFromBottom, shown, state } from "./store.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const A = "a".charCodeAt(0);
const STEP = 100; // between two points; at 1, browsers would round the fonts' sizes
const STONE_RADIUS = 46;
const FINGER = 44; // screen pixels. On points closer than this, a first tap only aims.

export const pointName = (x, y) => `${String.fromCharCode(A + x)}${y + 1}`;
const coordinates = (point) => [point.charCodeAt(0) - A, Number(point.slice(1)) - 1];
const HEX_ROW = Math.sqrt(3) / 2; // the distance between two rows of hexagons, in steps
const HEXAGON = "0,-57.7 50,-28.9 50,28.9 0,57.7 -50,28.9 -50,-28.9";

/** Where the point in that column and row is drawn. */
function place(x, y) {
  return state.game.hexagonal ? [(x + y / 2) * STEP, y * HEX_ROW * STEP] : [x * STEP, y * STEP];
}

const centre = (point) => place(...coordinates(point));
const range = (length) => [...Array(length).keys()];

/** A group of shapes, with its origin on `point`. */
export function at(point, className, ...shapes) {
  return svg("g", { class: className, transform: `translate(${centre(point)})` }, ...shapes);
}

export function stone(point, side, ...marks) {
  if (hasXAndO()) {
    const sign = side === 0 ? svg("path", { d: "M-32 -32L32 32M32 -32L-32 32" }) : svg("circle", { r: 35 });
    return at(point, `stone sign ${COLOURS[side]}`, sign, ...marks.filter((mark) => mark.matches("text")));
  }
  const shadow = svg("circle", { class: "shadow", cx: 3, cy: 4, r: STONE_RADIUS });
  return at(point, `stone ${COLOURS[side]}`, shadow, svg("circle", { r: STONE_RADIUS }), ...marks);
}

/** A longer label has smaller letters, so that it stays on its stone. */
function labelShape(label) {
  const shape = svg("text", { class: "label" }, label);
  shape.style.fontSize = `${Math.min(56, 100 / [...label].length)}px`;
  return shape;
}

export class Board {
  #built = null; // what the points and their labels were made for
  #points = new Map();
  #moves = new Map(); // for each point that can be chosen
  #pieces = new Set(); // the points of those that can move
  #lifted = null; // the point of the piece that the next click moves
  #aimed = null; // the point of a first tap
  #drawn = null; // what `draw` was last given
  #clickMoved = false; // whether the last click made a move
  #text = html("pre", { class: "picture", hidden: true, tabindex: -1 });
  #others = new MoveButtons(() => (this.#text.hidden ? $("[tabindex='0']", this.root) : this.#text));
  #tip = html("p", { class: "tip", role: "status", hidden: true }, "Tap again to place the stone");
  #drawing = svg("g", { class: "drawing", "aria-hidden": true });

  constructor(root, onChoose) {
    this.root = root;
    root.after(this.#text, this.#others.root, this.#tip);
    const play = (move) => {
      this.#clickMoved = true;
      onChoose(move);
    };
    // The rest of a double click would make a second move, in a position that the user has not seen.
    const onFreshClick = (node, action) =>
      node.addEventListener("click", (event) => {
        if (event.detail > 1 && this.#clickMoved) return;
        this.#clickMoved = false;
        action(event);
      });
    const choose = (point) => {
      const move = this.#moves.get(point);
      this.#lifted = move === undefined && point !== this.#lifted && this.#pieces.has(point) ? point : null;
      if (move !== undefined) play(move);
      this.draw(this.#drawn);
    };
    let byFinger = false;
    root.addEventListener("pointerdown", ({ pointerType }) => (byFinger = pointerType === "touch"));
    onFreshClick(root, (event) => {
      // A screen reader's click has a target, but no place.
      const point = event.detail ? this.#nearest(event) : event.target.closest(".point")?.dataset.point;
      const small = root.getScreenCTM().a * STEP < FINGER;
      const aims = byFinger && small && point !== this.#aimed && this.#pieces.size === 0 && !state.game.pits;
      this.#aimed = aims && this.#moves.has(point) ? point : null;
      if (!aims) choose(point);
      this.draw(this.#drawn);
    });
    onFreshClick(this.#others.root, ({ target }) => {
      if (target.matches("button[aria-disabled=false]")) play(target.textContent);
    });
    // A click must not focus the board, or the arrow keys would stop stepping through the moves.
    root.addEventListener("mousedown", (event) => {
      event.preventDefault();
      document.activeElement.blur();
    });
    root.addEventListener("keydown", (event) => {
      const { point } = event.target.dataset;
      if (event.key in ARROWS && !event.shiftKey) this.#moveFocus(point, ARROWS[event.key]);
      else if (event.key !== "Enter" && event.key !== " ") return;
      else if (!event.repeat) choose(point);
      event.preventDefault();
      event.stopPropagation();
    });
  }

  /** Draw a `scene` under the shapes in `overlay`. `next` is the colour that may move, if any. */
  draw(drawn) {
    const { game, scene, winningLine, next, overlay } = drawn;
    const moved = scene.stones.size !== this.#drawn?.scene.stones.size || game !== this.#drawn.game;
    if (moved || !next) this.#aimed = null;
    if (!next || `${[...scene.stones]}` !== `${[...(this.#drawn?.scene.stones ?? [])]}`) this.#lifted = null;
    this.#drawn = drawn;
    const layout = `${game.name} ${rowsFromBottom()}`;
    if (this.#built !== layout) this.#build(game);
    this.#built = layout;
    this.root.dataset.next = next ?? "";
    this.root.toggleAttribute("hidden", scene.text !== undefined);
    this.root.setAttribute("aria-description", scene.seeds ? storesLabel(scene.seeds) : "");
    this.#text.hidden = scene.text === undefined;
    this.#text.textContent = scene.text ?? "";
    this.#offer(game, scene, next);

    const shapes = [...scene.stones].map(([point, side]) => {
      const label = scene.labels.get(point);
      const last = label ? { class: "last ring", r: STONE_RADIUS - 5 } : { class: "last", r: 12 };
      const marks = point === scene.last ? [svg("circle", last)] : [];
      return stone(point, side, ...marks, ...(label ? [labelShape(label)] : []));
    });
    shapes.push(...winningMarks(winningLine));
    // Where only some of the empty points are legal, dots show which.
    const legal = [...this.#moves.keys()];
    if (next && !game.columns && !game.pits && (this.#lifted || legal.length + scene.stones.size < this.#points.size)) {
      shapes.push(...legal.map((point) => at(point, "legal", svg("circle", { r: 9 }))));
    }
    if (this.#lifted) shapes.push(at(this.#lifted, "lifted", svg("circle", { r: STONE_RADIUS })));
    if (scene.seeds) {
      const sowable = next ? legal.map((point) => at(point, "sowable", svg("circle", { r: STONE_RADIUS }))) : [];
      const emptied = (scene.capture?.points ?? []).map((point) => at(point, "captured", svg("circle", { r: 34 })));
      shapes.push(...seedShapes(scene.seeds), ...sowable, ...emptied);
    }
    const cross = () => svg("path", { d: "M-18 -18L18 18M18 -18L-18 18" });
    shapes.push(...scene.forbidden.map((point) => at(point, "forbidden", cross())));
    this.#tip.hidden = !this.#aimed;
    // It keeps to the half of the board that the finger is not in.
    this.#tip.classList.toggle("low", !!this.#aimed && coordinates(this.#aimed)[1] < game.height / 2);
    this.#drawing.replaceChildren(...shapes, ...overlay, ...this.#aim(game, next));
  }

  /** The stone that a second tap would place, with lines that show past the finger. */
  #aim({ width, height }, next) {
    if (!this.#aimed) return [];
    const [x, y] = coordinates(this.#aimed);
    const d = `M${place(0, y)}L${place(width - 1, y)}M${place(x, 0)}L${place(x, height - 1)}`;
    const ghost = stone(this.#aimed, COLOURS.indexOf(next));
    ghost.classList.add("expected", "aimed");
    return [svg("path", { class: "aim", d }), ghost];
  }

  /** The point nearest to a click, so that no part of the board is dead. */
  #nearest({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.root.getScreenCTM().inverse());
    const distance = (point) => Math.hypot(centre(point)[0] - x, centre(point)[1] - y);
    const nearest = [...this.#points.keys()].reduce((a, b) => (distance(b) < distance(a) ? b : a));
    return distance(nearest) < STEP ? nearest : undefined;
  }

  /**
   * Work out which move each point stands for. Any point of a column drops a stone into it. A piece
   * is moved by two clicks: on the piece, and then on where it goes.
   */
  #offer(game, { stones, labels, points, origins, forbidden, seeds }, next) {
    const pairs = [...points].filter(([, point]) => point);
    const from = (move) => origins.get(move) ?? null;
    const names = hasXAndO() ? ["X", "O"] : COLOURS;
    this.#pieces = new Set(next ? pairs.map(([move]) => from(move)).filter(Boolean) : []);
    // If only one piece can move, as in a chain of jumps, it needs no click.
    if (next && this.#pieces.size === 1 && pairs.every(([move]) => from(move))) [this.#lifted] = this.#pieces;
    const oneClickAway = pairs.filter(([move]) => from(move) === this.#lifted);
    this.#moves = new Map(oneClickAway.map(([move, point]) => [point, move]));
    for (const [point, node] of this.#points) {
      const column = game.columns?.[coordinates(point)[0]];
      node.classList.toggle("empty", this.#moves.has(point));
      if (points.has(column)) this.#moves.set(point, column);
      node.classList.toggle("open", this.#moves.has(point) || this.#pieces.has(point));
      const vacant = forbidden.includes(point) ? "forbidden for Black" : "empty";
      const holds = [names[stones.get(point)] ?? vacant, labels.get(point)].filter(Boolean).join(" ");
      const label = `${shown(point)}, ${holds}${point === this.#lifted ? ", chosen" : ""}`;
      node.setAttribute("aria-label", seeds ? pitLabel(seeds, ...coordinates(point)) : label);
    }
    // Of several moves that the same clicks would make, all but the last get a button.
    const clicked = new Set(new Map(pairs.map(([move, point]) => [`${from(move)} ${point}`, move])).values());
    const others = [...points.keys()].filter((move) => !clicked.has(move));
    const onBoard = others.length === 1 && pairs.length === 0 && stones.size > 0;
    this.#others.root.classList.toggle("on-board", onBoard);
    this.#others.draw(onBoard && !next ? [] : others, next !== null);
  }

  #build(game) {
    const { name, width, height, columns, pits } = game;
    const textSize = Math.min(40, 7 + 2.1 * Math.max(width, height));
    const margin = STEP / 2 + 1.7 * textSize;
    const margins = pits ? [margin + STORE_ROOM, margin + 1.7 * textSize] : [margin, margin];
    const [wide, high] = place(width - 1, height - 1).map((side, axis) => side + 2 * margins[axis]);
    this.root.setAttribute("viewBox", `${-margins[0]} ${-margins[1]} ${wide} ${high}`);
    this.root.style.setProperty("--aspect", wide / high);
    this.root.dataset.game = name;

    const label = ([x, y], text) => svg("text", { x, y, "font-size": textSize }, text);
    const edge = -0.5 - (0.7 * textSize) / STEP;
    const above = game.hexagonal ? edge - 0.15 : edge;
    const pitNames = (x) => [label(place(x, 1.98), x + 1), label(place(x, -0.98), width - x)];
    const labels = pits ? range(width).flatMap(pitNames) : [
      ...range(width).map((x) => label(place(x, above), columns?.[x] ?? pointName(x, 0)[0])),
      ...range(columns ? 0 : height).map((y) => label(place(edge, y), shown(`a${y + 1}`).slice(1))),
    ];
    this.#points.clear();
    for (const y of range(height)) for (const x of range(width)) this.#addPoint(pointName(x, y));
    this.#points.get(pointName(width >> 1, height >> 1)).setAttribute("tabindex", 0);
    this.root.replaceChildren(
      svg("g", { class: "coordinates", "aria-hidden": true }, ...labels),
      ...background(game, [...this.#points.keys()]),
      this.#drawing,
      ...this.#points.values(),
    );
  }

  #addPoint(point) {
    const square = svg("rect", { x: -STEP / 2, y: -STEP / 2, width: STEP, height: STEP, rx: 12 });
    const node = at(point, "point", svg("circle", { r: STONE_RADIUS }), square);
    node.setAttribute("role", "button");
    node.setAttribute("tabindex", -1);
    node.dataset.point = point;
    this.#points.set(point, node);
  }

  // Only one point is in the tab order, so that Tab passes the board in one step.
  #moveFocus(from, [dx, dy]) {
    const [x, y] = coordinates(from);
    const next = this.#points.get(pointName(x + dx, y + dy));
    if (!next) return;
    this.#points.get(from).setAttribute("tabindex", -1);
    next.setAttribute("tabindex", 0);
    next.focus();
  }
}

/** A stroke through an unbroken straight line, or else a ring on each of the points. */
function winningMarks(points) {
  const places = points.map(coordinates);
  const steps = places.slice(1).map(([x, y], index) => [x - places[index][0], y - places[index][1]]);
  const isStraight = steps.length > 0 && steps.every((step) => `${step}` === `${steps[0]}` && Math.hypot(...step) < 2);
  if (isStraight) return [svg("polyline", { class: "winning", points: [points[0], points.at(-1)].map(centre).join(" ") })];
  return points.map((point) => at(point, "winning-cell", svg("circle", { r: 26 })));
}

function background({ name, width, height, rule, columns, hexagonal, pits }, points) {
  if (name === "tictactoe") return [squares()];
  if (rule) return [...grid(width, height), ...stars(width, height)];
  const cell = () => {
    if (columns || pits) return svg("circle", { r: STONE_RADIUS });
    if (hexagonal) return svg("polygon", { points: HEXAGON });
    return svg("rect", { x: -STEP / 2, y: -STEP / 2, width: STEP, height: STEP });
  };
  return [...points.map((point) => at(point, "cell", cell())), ...(pits ? stores(width) : [])];
}

function grid(width, height) {
  const [right, bottom] = [(width - 1) * STEP, (height - 1) * STEP];
  const lines = [
    ...range(width).map((x) => `M${x * STEP} 0V${bottom}`),
    ...range(height).map((y) => `M0 ${y * STEP}H${right}`),
  ];
  return [
    svg("path", { class: "grid", d: lines.join("") }),
    svg("rect", { class: "grid bold", width: right, height: bottom }),
  ];
}

// The dots that help the eye on a large board.
function stars(width, height) {
  if (Math.min(width, height) < 9) return [];
  const inset = Math.min(width, height) < 13 ? 2 : 3;
  const both = (side) => [inset, side - 1 - inset];
  const points = both(width).flatMap((x) => both(height).map((y) => pointName(x, y)));
  if (width % 2 && height % 2) points.push(pointName(width >> 1, height >> 1));
  return points.map((point) => at(point, "star", svg("circle", { r: 7 })));
}

// Tic-tac-toe is played in the squares, and gomoku where the lines cross.
function squares() {
  return svg("path", { class: "grid bold", d: "M50 -50v300M150 -50v300M-50 50h300M-50 150h300" });
}
