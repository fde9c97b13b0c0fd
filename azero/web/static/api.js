// Requests to the server, which knows the rules and the players but keeps no game.
//
// If it goes away, the page says so and keeps asking. Background work stops, and starts again when
// the server is back.

import { $, complain, sleep } from "./dom.js";
import { state, update } from "./store.js";

const RETRY_MS = 1000;
const PATIENCE_MS = 2000;
const SEARCHES = ["move", "search", "review", "swap2"]; // routes that are meant to take a while

/** It needs no message of its own, since the notice is up. */
class Offline extends Error {
  quiet = true;
}

let whenBack = async () => {};

/** `action(setup)` runs when a server answers again. It may have other players by then. */
export const onReturn = (action) => (whenBack = action);

async function waitForServer() {
  update({ online: false });
  let setup = null;
  while (!setup) {
    await sleep(RETRY_MS);
    setup = await fetch("api/setup").then((response) => response.json()).catch(() => null);
  }
  state.online = true;
  await whenBack(setup);
}

const overdue = new Set(); // of requests

/** Show a notice while a request is overdue. Returns the function to call once it has ended. */
function watch(route) {
  let ended = false;
  const note = (isLate) => {
    overdue[isLate ? "add" : "delete"](note);
    $("#waiting").hidden = overdue.size === 0;
  };
  (async () => {
    await sleep(PATIENCE_MS);
    // A search is only overdue if the server answers nothing else either.
    while (!ended && SEARCHES.includes(route)) {
      const answers = fetch("api/setup").then(() => true, () => false);
      note(!(await Promise.race([answers, sleep(PATIENCE_MS)])) && !ended);
      await answers;
      await sleep(PATIENCE_MS);
    }
    note(!ended);
  })();
  return () => {
    ended = true;
    note(false);
  };
}

async function request(route, options = {}) {
  if (!state.online) throw new Offline();
  let response, body;
  const stopWatching = watch(route);
  try {
    response = await fetch(`api/${route}`, options);
    body = await response.blob();
  } catch (error) {
    if (options.signal?.aborted) throw error;
    if (state.online) waitForServer();
    throw new Offline();
  } finally {
    stopWatching();
  }
  if (response.ok) return body;
  const reply = await asJson(body).catch(() => ({}));
  throw new Error(reply.error ?? `The server answered ${response.status}.`);
}

const asJson = async (blob) => JSON.parse(await blob.text());

export async function ask(route, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return asJson(await request(route, { method: "POST", headers, body: JSON.stringify(body), signal }));
}

export const fetchSetup = async () => asJson(await request("setup"));

export async function readRecord(file, query) {
  const route = `load?${new URLSearchParams({ name: file.name, ...query })}`;
  return asJson(await request(route, { method: "POST", body: await file.arrayBuffer() }));
}

/** The bytes of a file with `game` in it. If there is a `source`, it is that file, edited. */
export function writeRecord(game, source) {
  const body = new FormData();
  body.append("game", new Blob([JSON.stringify(game)]));
  if (source) body.append("source", source);
  return request("save", { method: "POST", body });
}

/** Background work that follows the page: it restarts when its inputs change. */
export class Job {
  #key = "null";
  #controller = new AbortController();

  /** Run `work(signal)` unless it has run for these `inputs`. Null inputs only cancel. */
  follow(inputs, work, onError = complain) {
    const key = JSON.stringify(state.online ? inputs : null);
    if (key === this.#key) return;
    this.#key = key;
    this.#controller.abort();
    const { signal } = (this.#controller = new AbortController());
    if (key !== "null") work(signal).catch((error) => signal.aborted || error.quiet || onError(error));
  }
}
