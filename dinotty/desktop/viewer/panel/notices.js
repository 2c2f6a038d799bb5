// Tells the person of a crash while they were away, and of a history that cannot be written.

import { byId, element, iconButton, keyedList } from "../page/dom.js";
import { recall, remember } from "../page/preferences.js";
import { legible, moment } from "../page/wording.js";

const show = keyedList(byId("notices"), ({ kind, message }) => kind + message, createNotice);
let latest = [];

/** The newest of each kind. `unwritable` goes away by itself, when the fault does. */
export function showNotices(notices) {
  latest = notices;
  const seenUntil = recall("noticesSeenUntil", {});
  const newest = notices.filter((each) => each === notices.find(({ kind }) => kind === each.kind));
  show(newest.filter(({ kind, time }) => time > (seenUntil[kind] ?? "")));
}

function createNotice(notice) {
  const dismiss = iconButton("close", "Dismiss", () => {
    remember("noticesSeenUntil", { ...recall("noticesSeenUntil", {}), [notice.kind]: notice.time });
    showNotices(latest);
  });
  const text = element("span");
  return {
    element: element("p", { class: "notice" }, text, notice.kind !== "unwritable" && dismiss),
    update(newer) {
      notice = newer;
      text.textContent = `${moment(notice.time)}: ${legible(notice.message)}`;
    },
  };
}
