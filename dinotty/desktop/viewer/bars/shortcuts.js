// The keyboard shortcuts, and the dialog that lists them.
//
// All are Ctrl+Shift and a key that browsers let a page have. A terminal cannot tell Ctrl+Shift
// with a letter from Ctrl with it, so programs lose no letter.

import { refreshWorkspace, selectedPane, selectedTab } from "../daemon/workspace.js";
import { byId, element } from "../page/dom.js";
import { recall, remember } from "../page/preferences.js";
import { toggleSidePanel } from "../panel/side-panel.js";
import { closePane, newTab, search, split, stepPane, stepTab } from "../stage/actions.js";
import { fit } from "../stage/stage.js";
import { focusTerminal } from "../terminal/keyboard.js";

const onPane = (action) => () => selectedPane() && action(selectedPane());

const SHORTCUTS = [
  { key: "L", does: "Leave the terminal, or go back to it", run: toggleFocus },
  { key: "Enter", does: "New tab", run: newTab },
  { key: "J", does: "Next tab", run: onPane(() => stepTab(1)) },
  { key: "K", does: "Previous tab", run: onPane(() => stepTab(-1)) },
  { key: "D", does: "Split right", run: onPane((pane) => split(pane, "horizontal")) },
  { key: "S", does: "Split down", run: onPane((pane) => split(pane, "vertical")) },
  { key: "ArrowDown", cap: "↓", does: "Next pane", run: onPane((pane) => stepPane(pane, 1)) },
  { key: "ArrowUp", cap: "↑", does: "Previous pane", run: onPane((pane) => stepPane(pane, -1)) },
  { key: "X", does: "Close the pane", run: onPane(closePane) },
  { key: "G", does: "Find in the pane", run: onPane(search) },
  { key: "F", does: "Fit the tab to the window", run: onPane(() => fit(selectedTab())) },
  { key: "B", does: "Show or hide the side panel", run: toggleSidePanel },
  // xterm.js answers the copy event with its selection.
  { key: "C", does: "Copy", run: () => document.execCommand("copy") },
  { key: "V", does: "Paste" },
  { key: "H", does: "This list", run: showShortcuts },
];

export function startShortcuts() {
  // Captured, so that the terminal never sees them.
  addEventListener("keydown", onKey, { capture: true });
  for (const { key, cap = key, does } of SHORTCUTS) {
    const keys = ["Ctrl", "Shift", cap].map((name) => element("kbd", {}, name));
    byId("shortcut-list").append(element("dt", {}, does), element("dd", {}, ...keys));
  }
  const screenReader = byId("screen-reader", HTMLInputElement);
  screenReader.checked = recall("screenReader", false);
  screenReader.onchange = () => {
    remember("screenReader", screenReader.checked);
    refreshWorkspace();
  };
}

export function showShortcuts() {
  byId("shortcuts", HTMLDialogElement).showModal();
}

function onKey(event) {
  if (!event.ctrlKey || !event.shiftKey || event.altKey || event.metaKey) return;
  const pressed = latinKey(event).toLowerCase();
  const shortcut = SHORTCUTS.find(({ key }) => key.toLowerCase() === pressed);
  if (!shortcut?.run || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  event.stopPropagation();
  if (!event.repeat) shortcut.run();
}

/** In a layout of another script, a letter key stands for the one that QWERTY has in its place. */
function latinKey({ key, code }) {
  return /^[ -~]+$/.test(key) ? key : code.replace(/^Key/, "");
}

function toggleFocus() {
  if (document.activeElement.closest(".screen")) {
    [...byId("tabs").querySelectorAll("button")].find((tab) => tab.ariaSelected === "true").focus();
  } else {
    focusTerminal();
  }
}
