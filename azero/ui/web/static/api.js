// Requests to the server, which knows the rules and the players but keeps no game.

import { complain } from "./dom.js";

async function request(route, options) {
  let response;
  try {
    response = await fetch(`api/${route}`, options);
  } catch {
    throw new Error("The server does not answer: start azero play --web again.");
  }
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({}));
  throw new Error(reply.error ?? `The server answered ${response.status}.`);
}

function post(route, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return request(route, { method: "POST", headers, body: JSON.stringify(body), signal });
}

export const fetchSetup = async () => (await request("setup")).json();
export const checkPosition = async (body) => (await post("position", body)).json();
export const search = async (body, signal) => (await post("search", body, signal)).json();
export const decideSwap2 = async (body, signal) => (await post("swap2", body, signal)).json();
export const writeRecord = async (body) => (await post("save", body)).blob();

export async function readRecords(file, query) {
  const route = `load?${new URLSearchParams({ name: file.name, ...query })}`;
  return (await request(route, { method: "POST", body: file })).json();
}

/** Background work that follows the page: it restarts when its inputs change. */
export class Job {
  #key = "null";
  #controller = new AbortController();

  /** Run `work(signal)` unless it has run for these `inputs`. Null inputs only cancel. */
  follow(inputs, work, onError = complain) {
    const key = JSON.stringify(inputs);
    if (key === this.#key) return;
    this.#key = key;
    this.#controller.abort();
    const { signal } = (this.#controller = new AbortController());
    if (inputs !== null) work(signal).catch((error) => signal.aborted || onError(error));
  }
}
