// Questions that wait for an answer, and notes that do not.

import { byId, element, iconButton } from "./dom.js";

// Milliseconds: long enough to read two lines.
const TOAST_TIME = 8000;
// The daemon's limit on a label.
const MAX_LABEL = 256;

/** Whether the person agreed. Cancel has the focus, so a stray Enter destroys nothing. */
export function confirmed({ title, text, quote = "", verb, style = "danger" }) {
  const body = [element("p", {}, text), quote && element("pre", { class: "quote" }, quote)];
  return ask(title, body, element("button", { class: style, value: "yes" }, verb));
}

/** The text, or null if the person cancelled. */
export async function askForText({ title, value }) {
  const input = element("input", { "aria-label": "Name", maxlength: MAX_LABEL, value });
  const answer = ask(title, [input], element("button", { class: "primary", value: "yes" }, "Save"));
  input.select();
  return (await answer) ? input.value : null;
}

export function toast(text, tone = "bad") {
  const toasts = byId("toasts");
  if ([...toasts.children].some((each) => each.textContent === text)) return;
  const dismiss = () => note.remove();
  const note = element("div", { "data-tone": tone }, text, iconButton("close", "Dismiss", dismiss));
  toasts.append(note);
  setTimeout(dismiss, TOAST_TIME);
}

function ask(title, body, agree) {
  const cancel = element("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const buttons = element("footer", {}, cancel, agree);
  const form = element("form", { method: "dialog" }, element("h2", {}, title), ...body, buttons);
  const dialog = element("dialog", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
