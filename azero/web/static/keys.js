// The keyboard's shortcuts. They work wherever the focus is, except where keys are being typed.

import { $ } from "./dom.js";
import { sidestep } from "./game.js";
import { state } from "./store.js";

const SHORTCUTS = {
  ArrowLeft: "#back",
  ArrowRight: "#forward",
  Home: "#first",
  End: "#last",
  u: "#undo",
  h: "#hint",
  p: "#pause",
  n: "#new",
  a: "#analysing",
  r: "#review",
  "[": "#previous-mark",
  "]": "#next-mark",
};
const SIDESTEPS = { ArrowUp: -1, ArrowDown: 1 };

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const typing = target.matches("textarea, input:not([type=checkbox], [type=radio])");
  const picksByLetter = target.matches("select") && key.length === 1;
  if (!state.game || typing || picksByLetter || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.shiftKey && key in SIDESTEPS) {
    event.preventDefault();
    return sidestep(SIDESTEPS[key]);
  }
  const control = $(SHORTCUTS[key] ?? SHORTCUTS[key.toLowerCase()] ?? null);
  if (!control) return;
  event.preventDefault(); // A menu that has the focus still takes the up and down arrows.
  if (control.offsetParent) control.click();
});
