// An xterm.js terminal that mirrors a pane, and sends it what the person types.

import "./xterm-styles.js";
import { subscribe } from "../daemon/connection.js";
import { noteUse } from "../daemon/following.js";
import { inputQueue } from "../daemon/input.js";
import { sameSize } from "../daemon/workspace.js";
import { toast } from "../page/dialogs.js";
import { recall } from "../page/preferences.js";
import { onThemeChange, terminalTheme } from "../page/theme.js";
import { paneName } from "../page/wording.js";
import { Terminal } from "../vendor/xterm.js";
import { FONT_FAMILY } from "./font.js";
import { onPaste, terminals } from "./keyboard.js";
import { enableLinks } from "./links.js";
import { ScrollPosition } from "./scroll-position.js";
import { addSearch } from "./search.js";
import { enableSwipes } from "./touch.js";
import { padEmojiSequences, useDaemonWidths } from "./widths.js";

// As many lines as the daemon holds.
const SCROLLBACK = 10_000;
// Programs choose colours for a dark background. This keeps them readable on any (WCAG AA).
const MINIMUM_CONTRAST = 4.5;
// Bytes. A program can write faster than xterm.js draws: past this, skip to the pane's present.
const MAX_BACKLOG = 1024 * 1024;
// Characters. Even with every one escaped, they fit the daemon's 8 MiB for a message.
const MAX_PASTE = 1024 * 1024;
// xterm.js's own reset leaves a hidden cursor hidden.
const SHOW_CURSOR = "\x1b[?25h";
// xterm.js sends these unasked when a program enables them. Watching must type nothing.
const FOCUS_REPORTS = ["\x1b[I", "\x1b[O"];

addEventListener("pagehide", () => terminals.forEach((mirror) => mirror.saveScrollPosition()));

export class Mirror {
  #pane;
  #terminal;
  #input;
  #position;
  #stopFollowingTheme;
  #openSearch;
  #detach = null;
  #ended = false;
  #disposed = false;
  // Dumps that have arrived and are not fully drawn, and whether any has been.
  #dumpsPending = 0;
  #complete = false;
  // Bytes that wait for xterm.js, but for the dump with which each attachment begins.
  #backlog = 0;

  constructor(pane, parent) {
    this.#pane = pane;
    this.#input = inputQueue(pane.pane);
    const terminal = new Terminal({
      ...pane.size,
      allowProposedApi: true,
      fontFamily: FONT_FAMILY,
      minimumContrastRatio: MINIMUM_CONTRAST,
      scrollback: SCROLLBACK,
      theme: terminalTheme(),
    });
    this.#terminal = terminal;
    useDaemonWidths(terminal);
    terminal.open(parent);
    padEmojiSequences(terminal);
    this.#position = new ScrollPosition(pane.pane, terminal, parent);
    enableLinks(terminal);
    enableSwipes(terminal);
    this.#openSearch = addSearch(terminal, parent);
    onPaste(terminal, (text) => this.paste(text));
    // A terminal keeps the Tab key for itself, and would trap whoever is tabbing through the page.
    terminal.textarea.tabIndex = -1;
    terminal.onKey(() => this.showLastLine());
    terminal.onData((data) => FOCUS_REPORTS.includes(data) || this.#send(data));
    // The oldest mouse protocol. Past column 95 its bytes are not text, which input has to be.
    terminal.onBinary((data) => /^[\0-\x7f]*$/.test(data) && this.#send(data));
    terminal.onRender(() => {
      const { cursorY } = terminal.buffer.active;
      parent.toggleAttribute("data-cursor-high", cursorY < terminal.rows / 2);
    });
    terminal.onWriteParsed(() => this.#retryPaste());
    this.#stopFollowingTheme = onThemeChange(() => (terminal.options.theme = terminalTheme()));
    terminals.set(pane.pane, this);
    this.#attach();
  }

  update(pane, fontSize) {
    const resized = !sameSize(pane.size, this.#pane.size);
    this.#pane = pane;
    this.#terminal.options.fontSize = fontSize;
    this.#terminal.options.screenReaderMode = recall("screenReader", false);
    this.#terminal.textarea.ariaLabel = `Terminal ${paneName(pane)}`;
    // The stream ends with the pane's program, but its last screen still follows the layout.
    if (resized && this.#ended) this.#attach();
    this.#retryPaste();
  }

  focus() {
    this.#terminal.focus();
  }

  search() {
    this.#openSearch();
  }

  /** As if the person had pressed these keys. */
  type(data) {
    this.#terminal.input(data);
  }

  /** The daemon brackets it. This terminal may be behind, and not know what the program takes. */
  paste(text) {
    if (text.length > MAX_PASTE) return toast("Nothing was pasted: the limit is 1 Mi characters.");
    const isAnswer = this.#pane.input !== null;
    if (text && this.#beforeInput()) this.#input.paste(text.toWellFormed(), isAnswer);
    this.showLastLine();
  }

  showLastLine() {
    this.#position.follow();
  }

  saveScrollPosition() {
    if (this.#complete) this.#position.save();
  }

  dispose() {
    this.saveScrollPosition();
    this.#disposed = true;
    terminals.delete(this.#pane.pane);
    this.#detach();
    this.#stopFollowingTheme();
    this.#terminal.dispose();
  }

  #attach() {
    let first = true;
    const take = (frame) => {
      if (this.#backlog > MAX_BACKLOG) this.#catchUp();
      else this.#draw(frame, first);
      first = false;
    };
    const end = (error) => {
      this.#ended = true;
      if (error && error.code !== "notFound") toast(error.message);
    };
    this.#ended = false;
    this.#detach = subscribe("pane.attach", { pane: this.#pane.pane }, take, end);
  }

  #draw({ data, size, reset }, first) {
    const terminal = this.#terminal;
    if (reset) {
      this.#dumpsPending += 1;
      this.#whenDrawn(() => {
        this.saveScrollPosition();
        this.#complete = false;
        terminal.reset();
        terminal.resize(size.cols, size.rows);
      });
      terminal.write(SHOW_CURSOR);
    }
    const bytes = decode(data);
    const counted = first ? 0 : bytes.length;
    this.#backlog += counted;
    terminal.write(bytes, () => (this.#backlog -= counted));
    if (reset) this.#whenDrawn(() => this.#afterDump());
  }

  #afterDump() {
    this.#revealCursor();
    // xterm.js can scroll only once it has laid out the new rows, which it does in the next frame.
    requestAnimationFrame(() => {
      this.#dumpsPending -= 1;
      if (this.#disposed || this.#dumpsPending) return;
      this.#position.restore();
      this.#complete = true;
    });
  }

  /** In a tab that is larger than the window. xterm.js keeps its text area at the cursor. */
  #revealCursor() {
    const { textarea } = this.#terminal;
    if (textarea === document.activeElement) textarea.scrollIntoView({ block: "nearest" });
  }

  #catchUp() {
    this.#detach();
    this.#whenDrawn(() => this.#attach());
  }

  #whenDrawn(action) {
    this.#terminal.write("", () => this.#disposed || action());
  }

  #send(text) {
    if (this.#beforeInput(text)) this.#input.type(text.toWellFormed());
  }

  /** Returns whether the pane takes input. */
  #beforeInput(text = "") {
    noteUse(this.#pane.pane, text);
    this.#revealCursor();
    return this.#pane.status !== "detached";
  }

  #retryPaste() {
    if (this.#terminal.modes.bracketedPasteMode) this.#input.retryPaste();
  }
}

function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}
