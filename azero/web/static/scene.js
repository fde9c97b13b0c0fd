// What the board shows at one ply, whatever the game.

import { pointName } from "./board.js";
import { state } from "./store.js";

/**
 * `stones` maps points to sides, and `points` maps each legal move to where it would be played, or
 * to null. `origins` maps a move to the point of the piece that it moves, if it moves one.
 * `forbidden` lists the points that renju denies Black. Kalah has `seeds` and the last move's
 * `capture`, a game with a score has Black's `lead`, and one that has no board to draw has `text`.
 */
export function sceneAt(ply) {
  const scene = state.frames ? fromFrames(ply) : gomoku(state.moves.slice(0, ply));
  return { origins: new Map(), ...scene, forbidden: state.forbidden_by_ply?.[ply] ?? [] };
}

function allPoints() {
  const { width, height } = state.game;
  const name = (_, cell) => pointName(cell % width, Math.floor(cell / width));
  return Array.from({ length: width * height }, name);
}

function gomoku(moves) {
  const stones = new Map(moves.map((point, ply) => [point, ply % 2]));
  stones.delete("pass");
  const empty = allPoints().filter((point) => !stones.has(point));
  return { stones, points: new Map(empty.map((point) => [point, point])), last: moves.at(-1) };
}

function fromFrames(ply) {
  const { picture, points, seeds, capture, lead } = state.frames[ply];
  const scene = { stones: new Map(), points: new Map(points), seeds, capture, lead };
  if (typeof picture === "string") {
    return { ...scene, points: new Map(points.map(([move]) => [move, null])), text: picture };
  }
  allPoints().forEach((point, cell) => picture[cell] && scene.stones.set(point, picture[cell] - 1));
  scene.origins = new Map(points.map(([move, , origin]) => [move, origin]));
  return { ...scene, last: new Map(state.frames[ply - 1]?.points).get(state.moves[ply - 1]) };
}
