// What the board shows at one ply, whatever the game.

import { pointName } from "./board.js";
import { lastChoice, state } from "./store.js";

/**
 * `stones` maps points to sides, and `points` maps each legal move to where it would be played, or
 * to null. `origins` maps a move to the point of the piece that it moves, if it moves one.
 * `labels` maps points to the text on their stones. `forbidden` lists the points that renju denies
 * Black. Kalah has `seeds` and the last move's `capture`, a game with a score has Black's `lead`, and
 * one that has no board to draw has `text`.
 */
export function sceneAt(ply) {
  const scene = state.frames ? fromFrames(ply) : gomoku(state.moves.slice(0, ply));
  return { origins: new Map(), labels: new Map(), ...scene, forbidden: state.forbidden_by_ply?.[ply] ?? [] };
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
  const { picture, labels, points, seeds, capture, lead, is_roll } = state.frames[ply];
  const chosenAt = lastChoice(ply);
  const scene = { stones: new Map(), points: new Map(points), seeds, capture, lead };
  if (typeof picture === "string") {
    // During a roll, the buttons of the choice before it stay, and so do the focus and the page below.
    const buttons = is_roll ? (state.frames[chosenAt]?.points ?? []) : points;
    return { ...scene, points: new Map(buttons), text: picture };
  }
  allPoints().forEach((point, cell) => picture[cell] && scene.stones.set(point, picture[cell] - 1));
  scene.labels = new Map(allPoints().map((point, cell) => [point, labels?.[cell]]));
  scene.origins = new Map(points.map(([move, , origin]) => [move, origin]));
  return { ...scene, last: new Map(state.frames[chosenAt]?.points).get(state.moves[chosenAt]) };
}
