// The chances over the game, as three stacked bands: Black at the bottom, White at the top.

import { svg } from "./dom.js";

const [WIDTH, HEIGHT, AXIS, MARGIN] = [292, 72, 16, 7];
const TICKS = [1, 2, 5, 10, 20, 50, 100, 200, 500];
const MOST_TICKS = 8;

export class Chart {
  #shown = null; // what `draw` was last given
  #pointedAt = null;

  /** `readout(ply, chances)` shows the numbers of one ply, and `onChoose(ply)` goes there. */
  constructor(root, readout, onChoose) {
    Object.assign(this, { root, readout });
    root.setAttribute("viewBox", `${-MARGIN} 0 ${WIDTH + 2 * MARGIN} ${HEIGHT + AXIS}`);
    const point = (ply) => {
      this.#pointedAt = ply;
      this.draw(...this.#shown);
    };
    root.addEventListener("pointermove", (event) => point(this.#plyAt(event)));
    root.addEventListener("pointerleave", () => point(null));
    root.addEventListener("click", (event) => onChoose(this.#plyAt(event)));
  }

  /** `chances[ply]` is [Black, draw, White], or undefined for a ply that is not yet searched. */
  draw(chances, cursor, marked) {
    this.#shown = [chances, cursor, marked];
    const last = chances.length - 1;
    const x = (ply) => (WIDTH * ply) / Math.max(1, last);
    const known = chances.flatMap((each, ply) => (each ? [[ply, each]] : []));
    if (last === 0 && known.length === 1) known.push([1, chances[0]]);

    // Each band is filled down to the axis, and the next one covers its lower part.
    const band = (name, share) => {
      const top = known.map(([ply, each]) => [x(ply), HEIGHT * (1 - share(each))]);
      const points = top.length > 0 ? [[top[0][0], HEIGHT], ...top, [top.at(-1)[0], HEIGHT]] : [];
      return svg("polygon", { class: name, points: points.join(" ") });
    };
    const rule = (name, ply) => svg("line", { class: name, x1: x(ply), x2: x(ply), y1: 0, y2: HEIGHT });
    const dot = (ply) => {
      const [black, draw] = chances[ply] ?? [0.5, 0];
      const cy = Math.min(HEIGHT - 4, Math.max(4, HEIGHT * (1 - black - draw / 2)));
      return svg("circle", { class: "mark", cx: x(ply), cy, r: 3.5 });
    };
    const every = TICKS.find((each) => last / each <= MOST_TICKS);
    const ticks = [...chances.keys()].filter((ply) => ply % every === 0);
    const read = Math.min(this.#pointedAt ?? cursor, last);
    this.root.replaceChildren(
      svg("rect", { width: WIDTH, height: HEIGHT }),
      band("white", () => 1),
      band("draw", ([black, draw]) => black + draw),
      band("black", ([black]) => black),
      rule("pointed", read),
      rule("cursor", cursor),
      ...marked.map(dot),
      ...ticks.map((ply) => svg("text", { x: x(ply), y: HEIGHT + AXIS - 3 }, ply)),
    );
    this.readout(read, chances[read]);
  }

  #plyAt({ clientX }) {
    const { left, width } = this.root.getBoundingClientRect();
    const across = (((clientX - left) / width) * (WIDTH + 2 * MARGIN) - MARGIN) / WIDTH;
    return Math.round(Math.min(1, Math.max(0, across)) * (this.#shown[0].length - 1));
  }
}
