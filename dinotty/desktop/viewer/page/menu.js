// A menu that opens below its button.

import { element } from "./dom.js";

const STEPS = { ArrowDown: 1, ArrowUp: -1 };
// Pixels that it keeps from the window's edges.
const MARGIN = 8;

// The button whose menu is open, and the one whose menu was open when the pointer went down.
let opener = null;
let dismissed = null;

// The browser closes a menu at any click outside it. A click on its button must not reopen it.
addEventListener("pointerdown", () => (dismissed = opener), { capture: true });
addEventListener("keydown", () => (dismissed = null), { capture: true });

/** Each group is a list of `[label, action]`. An item that is false is left out. */
export function openMenu(button, groups) {
  if (button === dismissed) return;
  const menu = element("div", { class: "menu", role: "menu", popover: "" });
  const item = ([label, action]) => {
    const onclick = () => {
      menu.hidePopover();
      action();
    };
    return element("button", { role: "menuitem", onclick }, element("span", {}, label));
  };
  const group = (items) => element("div", { role: "group" }, ...items.filter(Boolean).map(item));
  menu.append(...groups.filter((items) => items.some(Boolean)).map(group));
  const items = [...menu.querySelectorAll("button")];
  menu.onkeydown = (event) => {
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    const at = items.findIndex((each) => each.matches(":focus"));
    items.at((at + STEPS[event.key]) % items.length).focus();
  };
  menu.ontoggle = ({ newState }) => newState === "closed" && menu.remove();
  menu.onbeforetoggle = ({ newState }) => (opener = newState === "open" ? button : null);
  document.body.append(menu);
  menu.showPopover();

  const { right, bottom } = button.getBoundingClientRect();
  const top = Math.min(bottom, innerHeight - menu.offsetHeight - MARGIN);
  menu.style.left = `${Math.max(right - menu.offsetWidth, MARGIN)}px`;
  menu.style.top = `${Math.max(top, MARGIN)}px`;
  items[0].focus();
}
