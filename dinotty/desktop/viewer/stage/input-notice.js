// Says, over a pane's terminal, why what the person has typed is not on its screen.

import { inputQueue } from "../daemon/input.js";
import { element, setText } from "../page/dom.js";
import { counted } from "../page/wording.js";

const LOST =
  "Some keys may not have arrived, so typing has stopped. Check the line, or clear it with Ctrl+C.";
const KEPT = "Your unfinished line is kept, and comes back when this command ends.";

export function createInputNotice(pane) {
  const queue = inputQueue(pane.pane);
  const text = element("span");
  const button = (label, onclick) => element("button", { class: "small", onclick }, label);
  const resume = button("Go on typing", () => queue.discard());
  const send = button("Paste now", () => queue.confirmPaste());
  const discard = button("Discard", () => queue.discard());
  const notice = element("p", { class: "input-notice", role: "status" });
  notice.append(text, resume, send, discard);

  function show() {
    const { stopped, waitingPaste } = queue;
    notice.hidden = pane.status === "detached" || !(stopped || pane.personLine === "kept");
    notice.dataset.tone = stopped ? "waiting" : "plain";
    resume.hidden = stopped !== "lost";
    send.hidden = discard.hidden = stopped !== "paste";
    if (waitingPaste) setText(text, describePaste(waitingPaste));
    else setText(text, notice.hidden ? "" : stopped ? LOST : KEPT);
  }

  queue.onChange = show;
  return {
    element: notice,
    update(latest) {
      pane = latest;
      show();
    },
  };
}

function describePaste(text) {
  const lines = counted(text.trimEnd().split(/\r\n?|\n/).length, "line");
  return `Your paste of ${lines} is waiting, because it would run by itself. Enter sends it now.`;
}
