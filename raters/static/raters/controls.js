// A button's data-do names its action and data-key its key, so the keys shown are the keys that work.

import { preferences } from "./preferences.js";

const help = document.getElementById("help");
const shortcuts = document.getElementById("shortcuts");

// Keys that the focused control needs for itself.
function belongsToFocus({ target, key, ctrlKey, metaKey }) {
  if (target.matches("textarea")) return !(key === "Enter" && (ctrlKey || metaKey));
  if (ctrlKey || metaKey) return true;
  if (target.matches("input")) return key.startsWith("Arrow");
  return target.matches("a, button") && [" ", "Enter"].includes(key);
}

export function bindControls(actions) {
  const all = { ...actions, help: () => help.showModal() };
  const press = (control) => control.ariaDisabled !== "true" && all[control.dataset.do](control);

  document.addEventListener("click", (event) => {
    const control = event.target.closest("[data-do]");
    if (control) press(control);
    // After a click with the mouse, Space and the arrows should still play and answer.
    if (event.detail && !help.open && event.target.closest("[data-do], .segments")) {
      setTimeout(() => document.activeElement.matches("textarea") || document.activeElement.blur());
    }
  });

  document.addEventListener("keydown", (event) => {
    if (help.open || event.altKey) return;
    if (event.key === "Escape") return document.activeElement.blur();
    if (!shortcuts.checked || belongsToFocus(event)) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const control = [...document.querySelectorAll("[data-key]")].find(
      (each) => each.dataset.key === key && !each.closest("[hidden]"),
    );
    if (!control) return;
    event.preventDefault();
    if (!event.repeat || "repeats" in control.dataset) press(control);
  });

  shortcuts.checked = preferences.shortcuts ?? true;
  shortcuts.addEventListener("change", () => (preferences.shortcuts = shortcuts.checked));
}
