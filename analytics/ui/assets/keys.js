// What the spot check and the review queue share: buttons that a key presses.

import { html } from "./dom.js";

const KEY_NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Backspace: "⌫" };

/** A click leaves the focus where it is, or Space and Enter would press this button again. */
export function keyed(key, words, onclick, attributes = {}) {
  const keyed = { ...attributes, class: `keyed ${attributes.class ?? ""}` };
  return html("button", { type: "button", "data-key": key.toLowerCase(), onclick, onmousedown: (event) => event.preventDefault(), ...keyed },
    html("kbd", {}, KEY_NAMES[key] ?? key), words);
}

/** Keys press the buttons that name them. `other` may take any that none does. */
export function listenForKeys(root, other = () => false) {
  root.tabIndex = 0;
  root.onpointerdown = () => root.focus({ preventScroll: true });
  root.onkeydown = (event) => {
    const pressesFocused = event.target !== root && ["Enter", " "].includes(event.key);
    if (event.ctrlKey || event.metaKey || event.altKey || pressesFocused) return;
    const key = event.key === "=" ? "+" : event.key.toLowerCase();
    const button = [...root.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
    if (!event.repeat) button?.click();
    if (button || other(key)) event.preventDefault();
    event.stopPropagation(); // Streamlit has shortcuts of its own
  };
  root.focus({ preventScroll: true });
}
