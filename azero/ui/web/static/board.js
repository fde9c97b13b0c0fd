// Draws a board in SVG, and lets the mouse and the keyboard choose a point.

import { svg } from "./dom.js";
import { COLOURS } from "./format.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const A = "a".charCodeAt(0);
const STEP = 100; // between two points; at 1, browsers would round the fonts' sizes
const STONE_RADIUS = 46;

const pointName = (x, y) => `${String.fromCharCode(A + x)}${y + 1}`;
const coordinates = (point) => [point.charCodeAt(0) - A, Number(point.slice(1)) - 1];
const centre = (point) => coordinates(point).map((each) => each * STEP);
const range = (length) => [...Array(length).keys()];

/** A group of shapes, with its origin on `point`. */
export function at(point, className, ...shapes) {
  return svg("g", { class: className, transform: `translate(${centre(point)})` }, ...shapes);
}

export function stone(point, side, ...marks) {
  const shadow = svg("circle", { class: "shadow", cx: 3, cy: 4, r: STONE_RADIUS });
  return at(point, `stone ${COLOURS[side]}`, shadow, svg("circle", { r: STONE_RADIUS }), ...marks);
}

export class Board {
  #points = new Map();
  #drawing = svg("g", { class: "drawing", "aria-hidden": true });

  constructor(root, onChoose) {
    this.root = root;
    root.addEventListener("click", ({ target }) => {
      const point = target.closest(".point")?.dataset.point;
      if (point) onChoose(point);
    });
    // A click must not focus the board, or the arrow keys would stop stepping through the moves.
    root.addEventListener("mousedown", (event) => {
      event.preventDefault();
      document.activeElement.blur();
    });
    root.addEventListener("keydown", (event) => {
      const { point } = event.target.dataset;
      if (event.key in ARROWS) this.#moveFocus(point, ARROWS[event.key]);
      else if (event.key === "Enter" || event.key === " ") onChoose(point);
      else return;
      event.preventDefault();
      event.stopPropagation();
    });
  }

  /** Draw `moves` under the shapes in `overlay`. `open` says whether a stone may be added. */
  draw({ game, moves, winningLine, open, overlay }) {
    if (this.root.dataset.game !== game.name) this.#build(game);
    this.root.dataset.next = open ? COLOURS[moves.length % 2] : "";
    const owners = new Map(moves.map((point, ply) => [point, COLOURS[ply % 2]]));
    for (const [point, node] of this.#points) {
      node.classList.toggle("empty", !owners.has(point));
      node.setAttribute("aria-label", `${point}, ${owners.get(point) ?? "empty"}`);
    }
    const shapes = moves.map((point, ply) => stone(point, ply % 2));
    shapes.at(-1)?.append(svg("circle", { class: "last", r: 12 }));
    if (winningLine.length > 0) {
      const points = [winningLine[0], winningLine.at(-1)].map(centre).join(" ");
      shapes.push(svg("polyline", { class: "winning", points }));
    }
    this.#drawing.replaceChildren(...shapes, ...overlay);
  }

  #build({ name, width, height }) {
    const textSize = Math.min(40, 7 + 2.1 * Math.max(width, height));
    const margin = STEP / 2 + 1.7 * textSize;
    const [wide, high] = [width, height].map((side) => (side - 1) * STEP + 2 * margin);
    this.root.setAttribute("viewBox", `${-margin} ${-margin} ${wide} ${high}`);
    this.root.style.setProperty("--aspect", wide / high);
    this.root.dataset.game = name;

    const label = (x, y, text) => svg("text", { x, y, "font-size": textSize }, text);
    const edge = -STEP / 2 - 0.7 * textSize;
    const labels = [
      ...range(width).map((x) => label(x * STEP, edge, pointName(x, 0)[0])),
      ...range(height).map((y) => label(edge, y * STEP, y + 1)),
    ];
    this.#points.clear();
    for (const y of range(height)) for (const x of range(width)) this.#addPoint(pointName(x, y));
    this.#points.get(pointName(width >> 1, height >> 1)).setAttribute("tabindex", 0);
    const lines = name === "tictactoe" ? [squares()] : grid(width, height);
    this.root.replaceChildren(
      svg("g", { class: "coordinates", "aria-hidden": true }, ...labels),
      ...lines,
      ...stars(width, height),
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
