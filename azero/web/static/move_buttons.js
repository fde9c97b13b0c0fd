// A button for each move that has no point on the board.

import { html, setChildren } from "./dom.js";

const MANY = 12; // More are sorted, and put in columns.
const BY_NAME = new Intl.Collator("en", { numeric: true });

export class MoveButtons {
  root = html("div", { class: "row other-moves" });

  /** `fallback()` is where the keyboard's focus goes when no button is left. */
  constructor(fallback) {
    this.fallback = fallback;
    // A key that is held down would make one move after another.
    this.root.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
  }

  /** The buttons stay while the computer thinks, so that the focus and the page below stay too. */
  draw(offered, enabled) {
    const moves = offered.length > MANY ? offered.toSorted(BY_NAME.compare) : offered;
    this.root.classList.toggle("many", moves.length > MANY);
    this.root.style.setProperty("--longest", Math.max(0, ...moves.map((move) => move.length)));
    const focused = document.activeElement;
    const place = [...this.root.children].indexOf(focused);
    const byKeyboard = focused?.matches(":focus-visible");
    setChildren(this.root, moves, moves.map((move) => html("button", {}, move)));
    const buttons = [...this.root.children];
    for (const button of buttons) button.setAttribute("aria-disabled", !enabled);
    if (place < 0 || focused.isConnected) return;
    const heir = buttons[moves.indexOf(focused.textContent)] ?? buttons[place] ?? buttons.at(-1);
    (heir ?? (byKeyboard ? this.fallback() : null))?.focus({ preventScroll: true });
  }
}
