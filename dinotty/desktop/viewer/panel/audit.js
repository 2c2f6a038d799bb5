// The audit log, a page at a time: what tokens have typed, created and closed, and how it ended.

import { tokenName } from "../daemon/access.js";
import { call, subscribe } from "../daemon/connection.js";
import { byId, element, keyedList, setText } from "../page/dom.js";
import { paced } from "../page/pacing.js";
import { duration, legible, moment, shortId } from "../page/wording.js";
import { createFilter } from "./audit-filter.js";

const PAGE_ENTRIES = 100;
// Milliseconds between readings, for each of which the daemon may go through the whole log.
const PAUSE = 400;
// The parameters that hold what was typed or started. The others are shown on request.
const GIST = ["command", "data", "text", "keys", "argv", "shell"];
const TONES = { pending: "busy", refused: "waiting", never_ran: "waiting", failed: "bad" };

/** The log is read only while it is in sight: `onNews` is to refresh it if it is. */
export function startAudit(onNews) {
  const showEntries = keyedList(byId("audit"), (entry) => entry.id, createEntry);
  let entries = [];
  let stale = false;
  // For each page after the first, the id of the entry above it.
  let trail = [];

  const filter = createFilter(() => turnTo([]));
  const read = paced(async () => {
    stale = false;
    const [asked, params] = [trail, filter.params()];
    const log = await call("audit.list", { ...params, before: asked.at(-1), limit: PAGE_ENTRIES });
    if (asked !== trail) return;
    entries = log.entries;
    showEntries(entries);
    filter.offer(entries);
    setText(byId("audit-path"), `The whole log is in ${legible(log.path)}`);
    const filtered = Object.keys(params).length > 0;
    byId("no-audit").hidden = filtered || entries.length > 0;
    byId("no-audit-match").hidden = !filtered || entries.length > 0;
    byId("newer-audit").hidden = !trail.length;
    byId("older-audit").hidden = !log.more;
  }, PAUSE);

  function turnTo(page) {
    trail = page;
    byId("audit-page").scrollTop = 0;
    read();
  }

  byId("older-audit").onclick = () => turnTo([...new Set([...trail, entries.at(-1).id])]);
  byId("newer-audit").onclick = () => turnTo(trail.slice(0, -1));
  subscribe("audit.watch", {}, () => {
    stale = true;
    onNews();
  });
  return () => (stale ? read() : filter.offer(entries));
}

function toneOf({ outcome, exitCode }) {
  if (exitCode === null) return TONES[outcome] ?? "plain";
  return exitCode ? "bad" : "good";
}

/** In the log's own words, so that the search finds them. The filter gives each pane's name. */
function place({ pane, paneLabel }) {
  if (paneLabel) return `in ${legible(paneLabel)}`;
  return pane ? shortId(pane) : "";
}

function createEntry({ token: id, tokenName: name, action, time }) {
  const gist = element("code", { class: "command" });
  const status = element("span", { class: "state" });
  const took = element("span", { class: "duration" });
  const where = element("span", { class: "name" });
  const when = element("time", { datetime: time }, moment(time));
  const summary = element(
    "summary",
    {},
    element("strong", {}, tokenName({ id, name })),
    gist,
    element("span", { class: "facts" }, element("span", {}, action), where),
    element("span", { class: "facts" }, status, took, when),
  );
  const why = element("p", { class: "muted" });
  const all = element("pre", { class: "quote" });
  const row = element("li", {}, element("details", {}, summary, why, all));
  return {
    element: row,
    // An entry gains its outcome later, and its text once that is known to be no secret.
    update(entry) {
      const { token, pane, block, via, details } = entry;
      const words = GIST.flatMap((name) => details[name] || []).join(" ");
      row.dataset.tone = toneOf(entry);
      setText(gist, legible(words.replaceAll("\r", "⏎")));
      setText(status, entry.result);
      setText(took, entry.durationMs === null ? "" : duration(entry.durationMs));
      setText(where, place(entry));
      setText(why, legible(entry.error ?? ""));
      setText(all, legible(JSON.stringify({ token, pane, block, via, ...details }, null, 1)));
    },
  };
}
