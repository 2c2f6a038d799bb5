// Keeps a line from being finished in a terminal other than the place where it was begun.
//
// The focus can leave a field or a pane in the middle of a word, as when a script closes the pane.
// The rest of that line, Enter included, must not reach a shell.

import { isAtWork } from "../daemon/following.js";
import { toast } from "../page/dialogs.js";

// The element that got the first key of the line that the person is typing.
let place = null;

/** Has to start before `watchUse`, which would count the key in hand as recent work. */
export function dropStrayKeys() {
  addEventListener("keydown", onKey, { capture: true });
  addEventListener("pointerdown", forgetLine, { capture: true });
}

/** The keys so far have been passed on to whatever has the focus now. */
export function moveLineToFocus() {
  place &&= document.activeElement;
}

function forgetLine() {
  place = null;
}

function onKey(event) {
  const { key, target } = event;
  const inTerminal = target.closest(".xterm");
  // Windows reports AltGr, which types characters, as Ctrl and Alt.
  const isControl = (event.ctrlKey && !event.altKey) || event.metaKey;
  const abandons = key === "Escape" || (isControl && (key === "c" || key === "u"));
  const movesFocus = (key === "Tab" && !inTerminal) || (isControl && event.shiftKey);
  if (abandons || movesFocus || !isAtWork()) forgetLine();
  if (inTerminal && place && place !== target) {
    event.preventDefault();
    event.stopPropagation();
    toast("The keyboard moved in the middle of your line, so the rest of it was not typed.");
  }
  if (key === "Enter") forgetLine();
  // A space begins no line: it also presses buttons.
  else if (/^\S$/u.test(key) && !isControl) place ??= target;
}
