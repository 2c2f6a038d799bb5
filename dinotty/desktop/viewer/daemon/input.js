// Delivers what the person types to a pane: once and in order, or else not the rest of the line.
//
// Each piece of input has a number, and stays in its pane's queue until the daemon has typed it.
// After a restart the queue is sent again, and the daemon skips the numbers that it has had.
// After a crash nobody knows what became of an unanswered piece, so typing stops.

import { callEvenIfHung, connectionState, onConnectionChange } from "./connection.js";
import { findPane, onWorkspaceChange } from "./workspace.js";

const ENTER = "\r";
const ESCAPE = "\x1b";
// Ctrl+C and Ctrl+U, with which a shell forgets its line.
const CLEARS_LINE = ["\x03", "\x15"];

const queues = new Map();

onConnectionChange(() => queues.forEach((queue) => queue.onConnectionChange()));
onWorkspaceChange(() => queues.forEach((_, pane) => findPane(pane) || queues.delete(pane)));

/** A pane's queue outlasts its terminal, which exists only while its tab is shown. */
export function inputQueue(pane) {
  if (!queues.has(pane)) queues.set(pane, new InputQueue(pane));
  return queues.get(pane);
}

class InputQueue {
  /** @type {"lost" | "paste" | null} Why nothing is sent: keys were lost, or a paste would run. */
  stopped = null;
  onChange = () => {};
  #pane;
  #typist = crypto.randomUUID();
  #count = 0;
  #pieces = [];

  constructor(pane) {
    this.#pane = pane;
  }

  get waitingPaste() {
    return this.stopped === "paste" ? this.#pieces[0].text : null;
  }

  type(text) {
    if (this.stopped === "lost" && CLEARS_LINE.includes(text)) this.discard();
    this.#add({ text });
  }

  /** `isAnswer`: the pane's command is asking for input. */
  paste(text, isAnswer) {
    this.#add({ text, paste: true, isAnswer });
  }

  /** The pane may have come to a prompt that takes pastes. */
  retryPaste() {
    if (this.stopped === "paste" && !this.#pieces[0].sent) this.#send(this.#pieces[0]);
  }

  /** Sends the waiting paste as it is, and the keys behind it. */
  confirmPaste() {
    this.#pieces[0].mayRun = true;
    this.#setStopped(null);
    this.#flush();
  }

  /** Forgets all that has not been typed, and takes keys again. */
  discard() {
    this.#pieces = [];
    this.#setStopped(null);
  }

  onConnectionChange() {
    // The daemon keeps such a line in its own memory, and may not have saved the last keys.
    const isKept = findPane(this.#pane)?.personLine === "kept";
    if (isKept && connectionState() === "lost") this.#lose();
    this.#flush();
  }

  #add(piece) {
    if (this.stopped === "lost") return;
    this.#pieces.push({ ...piece, number: ++this.#count, sent: false });
    this.#flush();
  }

  #flush() {
    if (connectionState() === "stopped" && this.#pieces.length) return this.#lose();
    if (this.stopped === "paste") return this.#decideOnPaste();
    for (const piece of this.#pieces) {
      if (!piece.sent) this.#send(piece);
      // The daemon may turn a paste down, and no key may then overtake it.
      if (piece.paste) break;
    }
  }

  /** The first of these keys that is behind a waiting paste says what becomes of it. */
  #decideOnPaste() {
    const deciding = [ENTER, ESCAPE, ...CLEARS_LINE];
    const at = this.#pieces.findIndex(({ text, paste }) => !paste && deciding.includes(text));
    if (at < 0) return;
    const key = this.#pieces[at].text;
    if (key === ENTER) return this.confirmPaste();
    this.#pieces.splice(0, key === ESCAPE ? at + 1 : at);
    this.#setStopped(null);
    this.#flush();
  }

  async #send(piece) {
    const { text, number, paste, isAnswer, mayRun } = piece;
    const follows = piece !== this.#pieces[0];
    const place = { pane: this.#pane, typist: this.#typist, number, follows };
    const input = { ...place, text, paste, isAnswer, mayRun };
    piece.sent = true;
    const answer = await callEvenIfHung("viewer.type", input).catch((error) => error);
    piece.sent = false;
    if (answer.mayRepeat || !this.#pieces.includes(piece)) return;
    if (answer instanceof Error || !(answer.typed || paste)) return this.#lose();
    if (answer.typed) this.#pieces = this.#pieces.filter((each) => each !== piece);
    // The person may have confirmed the paste while it was on its way.
    this.#setStopped(answer.typed || piece.mayRun ? null : "paste");
    if (paste) this.#flush();
  }

  #lose() {
    this.#pieces = [];
    this.#setStopped("lost");
  }

  #setStopped(reason) {
    this.stopped = reason;
    this.onChange();
  }
}
