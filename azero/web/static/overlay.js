// A search's result as shapes on the board.

import { at, stone } from "./board.js";
import { svg } from "./dom.js";
import { percent, shortCount, signed } from "./format.js";
import { sceneAt } from "./scene.js";
import { state } from "./store.js";

const MOST_LABELS = 12;
const FAINTEST = 0.01; // of the top move's weight; anything less is left blank

/** A tile's colour deepens with `strength`, from 0 to 1. Without a label it is also smaller. */
function tile(point, className, strength, label, analysis) {
  const size = label ? 86 : 24 + 50 * strength;
  const square = { x: -size / 2, y: -size / 2, width: size, height: size, rx: size / 4 };
  const node = at(point, `tile ${className}`, svg("rect", square), svg("text", {}, label));
  node.style.setProperty("--strength", percent(0.15 + 0.85 * strength));
  node.classList.toggle("pale", strength < 0.6);
  node.classList.toggle("chosen", point === analysis.move);
  return node;
}

// When nearly every move loses, a word on each would bury the board.
function proven({ move, proof }, rank, analysis) {
  const labelled = rank < MOST_LABELS || proof === "win";
  return tile(move, `proof ${proof}`, labelled ? 1 : 0.4, labelled ? proof : "", analysis);
}

/** Tiles that deepen with `weight(candidate)`. The heaviest few say `label(candidate)`. */
function heat(analysis, className, weight, label, showProofs) {
  const ranked = analysis.moves.toSorted((a, b) => weight(b) - weight(a));
  const most = ranked.length > 0 ? weight(ranked[0]) : 0;
  return ranked.flatMap((candidate, rank) => {
    const { move, proof } = candidate;
    if (proof && (showProofs || most === 0)) return [proven(candidate, rank, analysis)];
    const share = most > 0 ? weight(candidate) / most : 0;
    if (share < FAINTEST && move !== analysis.move) return [];
    const text = rank < MOST_LABELS ? label(candidate) : "";
    return [tile(move, className, share ** 0.7, text, analysis)];
  });
}

function values(analysis) {
  return analysis.moves.flatMap((candidate, rank) => {
    const { move, value, proof } = candidate;
    if (proof) return [proven(candidate, rank, analysis)];
    if (value === null) return [];
    const label = rank < MOST_LABELS ? signed(value).replace("0.", ".").replace("1.00", "1") : "";
    return [tile(move, value < 0 ? "loss" : "win", Math.abs(value), label, analysis)];
  });
}

function line(analysis) {
  return analysis.line_points.flatMap((point, step) => {
    if (!point) return [];
    const shape = stone(point, analysis.line_sides[step], svg("text", {}, step + 1));
    shape.classList.add("expected");
    return [shape];
  });
}

const prior = (candidate) => candidate.prior ?? 0;
const visits = (candidate) => candidate.visits;

/** The analysis with each move replaced by its point, and without the moves that have none. */
function onPoints({ move, moves, proof }) {
  const { points } = sceneAt(state.cursor);
  const notable = proof === "loss" ? moves.slice(0, MOST_LABELS) : moves; // Every move loses.
  const placed = notable.map((each) => ({ ...each, move: points.get(each.move) }));
  // Several pieces may be able to reach one point. It shows the best of their moves.
  const isFirst = (each, rank) => placed.findIndex((other) => other.move === each.move) === rank;
  return { move: points.get(move), moves: placed.filter((each, rank) => each.move && isFirst(each, rank)) };
}

/** The shapes for a `kind` of overlay: prior, visits, share (of the visits), value or line. */
export function overlay(kind, found) {
  if (kind === "line") return line(found);
  const analysis = onPoints(found);
  if (kind === "value") return values(analysis);
  // A net that has not searched has only its prior to show.
  const total = analysis.moves.reduce((sum, candidate) => sum + candidate.visits, 0);
  if (kind === "prior" || total === 0) {
    // Tactics may settle a position before the net is asked.
    if (analysis.moves.every((each) => each.prior === null)) return values(analysis);
    return heat(analysis, "prior", prior, (each) => percent(prior(each)), kind !== "prior");
  }
  const label = kind === "share" ? (n) => percent(n / total) : shortCount;
  return heat(analysis, "visits", visits, (each) => label(each.visits), true);
}

/** On the last move, if it was a bad one, and on the point of a better one. */
export function reviewMarks(review) {
  const { last } = sceneAt(state.cursor);
  const better = review?.better.length > 0 && sceneAt(state.cursor - 1).points.get(review.better[0]);
  const badge = [svg("circle", { cx: 32, cy: -32, r: 26 }), svg("text", { x: 32, y: -32 }, "?")];
  return [
    ...(better ? [at(better, "hint better", svg("circle", { r: 44 }))] : []),
    ...(last ? [at(last, "badge", ...badge)] : []),
  ];
}

export function hintRing(move) {
  const point = sceneAt(state.cursor).points.get(move);
  return point ? [at(point, "hint", svg("circle", { r: 44 }))] : [];
}
