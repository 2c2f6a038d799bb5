// A command's output, one page at a time. It begins at the end, which follows a running command.

import { callIfThere } from "../daemon/connection.js";
import { element, setText } from "../page/dom.js";
import { legible } from "../page/wording.js";

const PAGE_LINES = 200;
// Characters. One line can have millions.
const PAGE_SIZE = 100_000;
const END = { fromLine: -PAGE_LINES };

export function createOutput(block) {
  const note = element("p", { class: "muted" });
  const text = element("pre", { class: "quote", tabindex: 0, "aria-label": "Output" });
  const button = (label, to) =>
    element("button", { class: "small repeats", onclick: () => turnTo(to()) }, label);
  const back = [button("First", () => ({ fromLine: 1 })), button("Earlier", earlier)];
  const forward = [button("Later", () => page.next), button("Last", () => END)];
  const pager = element("div", { class: "pager", hidden: "" }, ...back, ...forward);
  let start = END;
  let page = null;

  function earlier() {
    const lines = start.fromColumn ? 0 : PAGE_LINES;
    return { fromLine: Math.max(page.fromLine - lines, 1) };
  }

  async function turnTo(place) {
    start = place;
    await read();
    text.scrollTop = start === END ? text.scrollHeight : 0;
  }

  async function read() {
    const asked = start;
    const limits = { lines: PAGE_LINES, maxOutput: PAGE_SIZE };
    const reply = await callIfThere("block.read", { block, ...asked, ...limits });
    if (asked !== start) return;
    page = reply;
    setText(note, page ? describe(page) : "Its output is no longer held.");
    const following = text.scrollTop + text.clientHeight >= text.scrollHeight - 1;
    setText(text, page?.output ?? "");
    if (following) text.scrollTop = text.scrollHeight;

    // The daemon answers from a later line than was asked for if it has dropped the ones before.
    const atTop = !page || page.fromLine === 1 || (start !== END && page.fromLine > start.fromLine);
    const isFirst = atTop && !start.fromColumn;
    back.forEach((each) => (each.disabled = isFirst));
    forward.forEach((each) => (each.disabled = !page?.next));
    pager.hidden = isFirst && !page?.next;
  }

  return { elements: [note, text, pager], read };
}

function describe({ block, output, fromLine, totalLines, next, note }) {
  const where = (block.cwd ? `In ${legible(block.cwd)}. ` : "") + (note ? `${note} ` : "");
  if (!output) return note ? where : `${where}No output.`;
  if (fromLine === 1 && !next) return where;
  const last = next ? next.fromLine - (next.fromColumn ? 0 : 1) : totalLines;
  return `${where}Lines ${fromLine} to ${last} of ${totalLines}.`;
}
