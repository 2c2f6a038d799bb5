// Keeps a person's place in a pane's scrollback while its terminal is rebuilt.
//
// Row numbers do not last: output arrives, old lines are dropped and long ones wrap anew. So a
// place is a checksum of the lines at the top of the view, and how many lines lay below it. The
// text itself is not kept, since browsers write session storage to disk.

const PREFIX = "dinotty.scroll.";
// Lines in the checksum: enough to tell apart places that begin with the same one.
const CONTEXT = 3;
// With these a person may scroll. Shift+PageUp is a key, and so is the text for Find.
const GESTURES = ["wheel", "pointerdown", "pointermove", "keydown"];

export class ScrollPosition {
  #key;
  #terminal;
  #screen;
  // Until a gesture, the view is at the last line. xterm.js alone can lose that line in a flood.
  #following;

  constructor(pane, terminal, screen) {
    [this.#key, this.#terminal, this.#screen] = [PREFIX + pane, terminal, screen];
    this.#following = sessionStorage.getItem(this.#key) === null;
    const release = ({ type, buttons }) => {
      if (type !== "pointermove" || buttons) this.#following = false;
    };
    for (const type of GESTURES) {
      screen.addEventListener(type, release, { capture: true, passive: true });
    }
    terminal.onRender(() => this.#onRender());
  }

  follow() {
    this.#following = true;
    sessionStorage.removeItem(this.#key);
    this.#terminal.scrollToBottom();
  }

  save() {
    const buffer = this.#terminal.buffer.active;
    if (this.#following || !this.#isScrolledBack()) return sessionStorage.removeItem(this.#key);
    const lines = linesOf(buffer);
    const top = lines.findLastIndex(({ row }) => row <= buffer.viewportY);
    const cell = (buffer.viewportY - lines[top].row) * this.#terminal.cols;
    const place = { checksum: checksum(lines, top), below: lines.length - top, cell };
    sessionStorage.setItem(this.#key, JSON.stringify(place));
  }

  restore() {
    const terminal = this.#terminal;
    const place = JSON.parse(sessionStorage.getItem(this.#key));
    if (!place) return this.follow();
    const lines = linesOf(terminal.buffer.active);
    const expected = lines.length - place.below;
    const distance = (index) => Math.abs(index - expected);
    const [top] = [...lines.keys()]
      .filter((index) => checksum(lines, index) === place.checksum)
      .sort((a, b) => distance(a) - distance(b));
    const line = lines[top ?? Math.max(expected, 0)];
    terminal.scrollToLine(line.row + Math.floor(place.cell / terminal.cols));
  }

  #isScrolledBack() {
    const { type, viewportY, baseY } = this.#terminal.buffer.active;
    return type === "normal" && viewportY !== baseY;
  }

  #onRender() {
    if (this.#following && this.#isScrolledBack()) this.#terminal.scrollToBottom();
    const isReading = this.#isScrolledBack() || this.#terminal.hasSelection();
    this.#screen.toggleAttribute("data-reading", isReading && !this.#following);
  }
}

/** The lines down to the cursor's, each with its first row, and with wrapped rows joined. */
function linesOf(buffer) {
  const lines = [];
  for (let row = 0; row <= buffer.baseY + buffer.cursorY; row++) {
    const cells = buffer.getLine(row);
    if (!cells.isWrapped || !row) lines.push({ row, text: "" });
    // Spaces are left out, since wrapping can add and trim them.
    lines.at(-1).text += cells.translateToString(true).replaceAll(" ", "");
  }
  return lines;
}

function checksum(lines, first) {
  let sum = 0;
  for (const { text } of lines.slice(first, first + CONTEXT)) {
    for (const character of `${text}\n`) sum = (sum * 31 + character.codePointAt(0)) | 0;
  }
  return sum;
}
