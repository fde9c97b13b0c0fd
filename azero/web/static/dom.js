// Small helpers for the page. Text only ever enters it as text nodes, never as HTML.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Set the text only if it differs, since a screen reader announces every change. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Replace the children only if `content` differs, since a click on one that is replaced is lost. */
export function setChildren(node, content, children) {
  const signature = JSON.stringify(content);
  if (node.dataset.content !== signature) node.replaceChildren(...children);
  node.dataset.content = signature;
}

/** Fill a menu with [value, label] pairs, without closing it if it is open and unchanged. */
export function setOptions(select, options, chosen) {
  setChildren(select, options, options.map(([value, label]) => html("option", { value }, label)));
  if (select.value !== String(chosen)) select.value = String(chosen);
  select.hidden = options.length === 0;
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

let messageTimer;

/** Show an error's message for a few seconds, unless it is `quiet`. */
export function complain(error) {
  if (error.quiet) return;
  const message = $("#message");
  message.textContent = error.message;
  message.hidden = false;
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => (message.hidden = true), 6000);
}
