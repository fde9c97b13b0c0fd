// Kalah's board. Black's pits are the lower row of points, and each store is on its owner's right.

import { svg } from "./dom.js";
import { COLOURS } from "./format.js";

const STEP = 100;
const MOST_DRAWN = 18; // seeds in one pit. The number beside it is always exact
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** How much wider the drawing is on each side, for the stores. */
export const STORE_ROOM = 85;

/** A heap of seeds around a point. They spiral outwards, so that no two overlap. */
function heap(count, x, y, stretch) {
  return Array.from({ length: Math.min(count, MOST_DRAWN * stretch) }, (_, index) => {
    const [distance, angle] = [8.6 * Math.sqrt((index + 0.5) / stretch), index * GOLDEN_ANGLE];
    const [cx, cy] = [x + distance * Math.cos(angle), y + stretch * distance * Math.sin(angle)];
    return svg("circle", { class: "seed", cx, cy, r: 6.5 });
  });
}

const total = (count, x, side) => svg("text", { class: "seed-count", x, y: side === 0 ? STEP + 66 : -66 }, count);
const storeX = (side, pits) => (side === 0 ? pits : -1) * STEP;

/** Each has a stone of its owner's colour beside it. */
export function stores(pits) {
  const box = (side) => ({ x: storeX(side, pits) - 42, y: -46, width: 84, height: STEP + 92, rx: 42 });
  const owner = (side) => svg("circle", { class: `owner ${COLOURS[side]}`, cx: storeX(side, pits), cy: side === 0 ? -68 : STEP + 68, r: 14 });
  return [0, 1].flatMap((side) => [svg("rect", { class: "cell", ...box(side) }), owner(side)]);
}

/** `seeds` has a row for each side: its pits in the order of sowing, and then its store. */
export function seedShapes(seeds) {
  return seeds.flatMap((row, side) => {
    const pits = row.length - 1;
    return row.flatMap((count, pit) => {
      const x = (side === 0 ? pit : pits - 1 - pit) * STEP;
      const shapes = pit === pits ? heap(count, x, STEP / 2, 2) : heap(count, x, (1 - side) * STEP, 1);
      return [...shapes, total(count, x, side)];
    });
  });
}

/** What a screen reader says of the stores. */
export const storesLabel = (seeds) => `Black's store: ${seeds[0].at(-1)}. White's store: ${seeds[1].at(-1)}`;

/** What a screen reader says of the pit in that column and row. */
export function pitLabel(seeds, x, y) {
  const pit = y === 1 ? x : seeds[0].length - 2 - x;
  return `${y === 1 ? "Black" : "White"}'s pit ${pit + 1}, seeds: ${seeds[1 - y][pit]}`;
}
