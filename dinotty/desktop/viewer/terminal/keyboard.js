// Which terminal has the keyboard.

import { watchUse } from "../daemon/following.js";
import { selectedPane } from "../daemon/workspace.js";
import { byId } from "../page/dom.js";
import { Terminal } from "../vendor/xterm.js";
import { dropStrayKeys, moveLineToFocus } from "./stray-keys.js";

// The parts of the page that take keys of their own after a click.
const TAKES_KEYS = "dialog, input, select, textarea, label, .screen";

// The terminals on the stage, by their pane's id.
export const terminals = new Map();

// An unseen terminal that has the keyboard while a pane opens or closes, and what it was given.
let standIn = null;
const typedAhead = [];
let opening = 0;

export function startKeyboard() {
  dropStrayKeys();
  watchUse();
  standIn = new Terminal({ cols: 2, rows: 1 });
  standIn.open(byId("stand-in"));
  standIn.textarea.tabIndex = -1;
  standIn.onData((data) => opening && typedAhead.push((terminal) => terminal.type(data)));
  onPaste(standIn, (text) => opening && typedAhead.push((terminal) => terminal.paste(text)));

  // Before the click is handled, so that a dialog which it opens also returns to the terminal.
  addEventListener("mouseup", ({ target }) => {
    if (!(target instanceof Element)) return;
    const selecting = !getSelection().isCollapsed && !target.closest("button");
    if (!selecting && !target.closest(TAKES_KEYS)) focusTerminal();
  });
  // A dialog returns the focus to where it was, unless that has left the page.
  const afterDialog = () => document.activeElement === document.body && focusTerminal();
  addEventListener("close", afterDialog, { capture: true });
}

export function focusTerminal() {
  (opening ? standIn : terminals.get(selectedPane()?.pane))?.focus();
}

/** Keys pressed until `open` gives the id of the selected pane go to it, or nowhere on failure. */
export async function typingAhead(open) {
  opening += 1;
  focusTerminal();
  let terminal = null;
  try {
    terminal = terminals.get(await open());
  } finally {
    opening -= 1;
    const typed = opening ? [] : typedAhead.splice(0);
    if (document.activeElement === standIn.textarea) standIn.blur();
    focusTerminal();
    if (terminal && typed.length) {
      typed.forEach((replay) => replay(terminal));
      moveLineToFocus();
    }
  }
}

/** Takes pastes before xterm.js does. */
export function onPaste(terminal, listener) {
  const take = (event) => {
    event.preventDefault();
    event.stopPropagation();
    listener(event.clipboardData.getData("text/plain"));
  };
  terminal.element.addEventListener("paste", take, { capture: true });
}
