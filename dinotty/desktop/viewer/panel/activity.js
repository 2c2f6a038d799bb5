// What goes on in all panes: what waits for the person, what has failed, and what is running.

import { call, callIfThere, subscribe } from "../daemon/connection.js";
import { onRequestsChange, openRequests } from "../daemon/requests.js";
import { onWorkspaceChange, panes } from "../daemon/workspace.js";
import { byId, setText } from "../page/dom.js";
import { paced } from "../page/pacing.js";
import { recall, remember } from "../page/preferences.js";
import { paneState } from "../page/wording.js";
import { blockList, inProgress } from "./block-row.js";
import { showNotices } from "./notices.js";

const PAGE_BLOCKS = 50;
// Milliseconds between two readings of the history.
const PAUSE = 500;
// A limit on running commands that is never met: each pane has one, and a few when shells nest.
const ALL = 10_000;

const page = byId("activity-page");
const form = byId("history-filter", HTMLFormElement);
const storesOutput = byId("stores-output", HTMLInputElement);
const show = Object.fromEntries(
  ["asking", "failed", "running", "history"].map((id) => [id, blockList(byId(id), true)]),
);
let failures = { blocks: [], more: false };
let wanted = { failed: PAGE_BLOCKS, history: PAGE_BLOCKS };

const isShown = () => page.checkVisibility();
const waitingPanes = () => panes().filter((pane) => paneState(pane).tone === "waiting");

// Failures are read while the page is out of sight too, for the number on its tab.
const read = paced(async () => {
  const endedSince = recall("failuresSeenUntil", null);
  failures = await call("history.list", { failed: true, endedSince, limit: wanted.failed });
  showCount();
  if (isShown()) await readPage();
}, PAUSE);

export function startActivity() {
  subscribe("history.watch", {}, ({ notices }) => {
    showNotices(notices);
    read();
  });
  onRequestsChange(showCount);
  onWorkspaceChange(showCount);
  byId("failures-seen").onclick = markFailuresSeen;
  for (const list of Object.keys(wanted)) {
    byId(`older-${list}`).onclick = () => {
      wanted[list] = Math.min(wanted[list] + PAGE_BLOCKS, ALL);
      read();
    };
  }
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = () => {
    wanted = { ...wanted, history: PAGE_BLOCKS };
    read();
  };
  storesOutput.onchange = () =>
    call("settings.update", { history: { output: storesOutput.checked } }).finally(read);
  return read;
}

/** Only those that were on the page. The time is the daemon's, whose clock may differ. */
export function markFailuresSeen() {
  const ends = [...byId("failed").children].map((row) => Date.parse(row.getAttribute("data-end")));
  if (!ends.length) return;
  remember("failuresSeenUntil", new Date(Math.max(...ends) + 1).toJSON());
  show.failed([]);
  read();
}

function showCount() {
  const count = openRequests().length + waitingPanes().length + failures.blocks.length;
  setText(byId("activity-count"), count ? `${count}${failures.more ? "+" : ""}` : "");
}

/** A command that is kept out of the history is known only to its pane. */
async function readRunning() {
  const { blocks } = await call("history.list", { running: true, limit: ALL });
  const isRecorded = ({ pane }) => blocks.some((block) => block.pane === pane);
  const others = panes().filter((pane) => pane.running !== null && !isRecorded(pane));
  const latest = ({ pane }) => callIfThere("block.list", { pane, limit: 1 });
  const lists = await Promise.all(others.map(latest));
  return [...blocks, ...lists.flatMap((list) => list?.blocks ?? []).filter(inProgress)];
}

async function readPage() {
  const filter = { text: form.text.value, failed: form.failed.checked };
  const [running, history, settings] = await Promise.all([
    readRunning(),
    call("history.list", { ...filter, limit: wanted.history }),
    // The settings cannot be read while config.toml has a fault, which a banner shows.
    call("settings.get").catch(() => null),
  ]);
  const waits = (block) => waitingPanes().some(({ pane }) => pane === block.pane);
  show.asking(running.filter(waits));
  show.failed(failures.blocks);
  show.running(running.filter((block) => !waits(block)));
  show.history(history.blocks);
  byId("older-failed").hidden = !failures.more;
  byId("older-history").hidden = !history.more;
  byId("no-history").hidden = history.blocks.length > 0;
  byId("all-quiet").hidden = running.length + failures.blocks.length > 0;
  byId("history-is-off").hidden = settings?.history.enabled !== false;
  storesOutput.checked = Boolean(settings?.history.output);
}
