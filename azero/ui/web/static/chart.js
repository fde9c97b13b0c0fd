// The chances over the game, as three stacked bands: Black at the bottom, White at the top.

import { svg } from "./dom.js";

/** `chances[ply]` is [Black, draw, White], or undefined for a ply that is not yet searched. */
export function drawChart(root, chances, cursor) {
  const width = Math.max(1, chances.length - 1);
  root.setAttribute("viewBox", `0 0 ${width} 1`);
  const known = chances.flatMap((each, ply) => (each ? [[ply, each]] : []));
  if (chances.length === 1 && known.length === 1) known.push([1, chances[0]]);
  if (known.length === 0) return root.replaceChildren();

  // Each band is filled down to the axis, and the next one covers its lower part.
  const band = (name, height) => {
    const top = known.map(([ply, each]) => [ply, 1 - height(each)]);
    const points = [[known[0][0], 1], ...top, [known.at(-1)[0], 1]].join(" ");
    return svg("polygon", { class: name, points });
  };
  root.replaceChildren(
    band("white", () => 1),
    band("draw", ([black, draw]) => black + draw),
    band("black", ([black]) => black),
    svg("line", { x1: cursor, x2: cursor, y1: 0, y2: 1 }),
  );
}
