// Whether the viewer may follow a script to another pane, and so move the person's keyboard.

// Milliseconds after a key, a click or a turn of the wheel for which the person is still at work.
const PAUSE = 10_000;
// What the page has while the person is in the middle of something, however long they take.
const UNFINISHED = `dialog[open], :popover-open, input:focus, select:focus,
  [role=search]:not([hidden]), .screen[data-reading]`;
const MOVES_FOCUS = /^dinotty (new|split|pane focus)\b/;

// The ids of the panes that the person has chosen or typed in.
const used = new Set();
let lastUse = -Infinity;
// The pane in which the person's last act was to press Enter.
let enteredIn = null;

export const isAtWork = () => performance.now() - lastUse < PAUSE;

export function watchUse() {
  const options = { capture: true, passive: true };
  addEventListener("keydown", () => noteUse(), options);
  addEventListener("wheel", () => noteUse(), options);
  document.querySelector("main").addEventListener("pointerdown", () => noteUse(), options);
}

/** The person has done something: perhaps chosen this pane, or typed this text in it. */
export function noteUse(pane = null, text = "") {
  lastUse = performance.now();
  enteredIn = text === "\r" ? pane : null;
  if (pane) used.add(pane);
}

/** Whether the person's next keys are probably meant for this pane, or for the page around it. */
export function isInUse({ pane, input, running, personLine }) {
  if (isAtWork() || personLine || document.querySelector(UNFINISHED)) return true;
  return Boolean(input && document.hasFocus()) || (running !== null && used.has(pane));
}

/** Whether the person has just entered this command, which moves the focus, and no key since. */
export function asksForMove({ pane, command }) {
  return pane === enteredIn && isAtWork() && MOVES_FOCUS.test(command);
}
