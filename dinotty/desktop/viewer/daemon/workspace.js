// The daemon's windows, tabs and panes, and which pane this viewer has selected.

import { legible, paneName } from "../page/wording.js";
import { call, callIfThere, isConnected, subscribe } from "./connection.js";
import { asksForMove, isInUse } from "./following.js";

// Milliseconds within which a second move to the same pane is taken for another viewer's doing.
const RIVAL_TIME = 2000;

let tree = { windows: [], activePane: null };
let selected = null;
// The daemon's active pane, as this viewer last set it or decided whether to follow it.
let known = null;
let activating = 0;
// The last move that this viewer undid. Two viewers must not undo each other's for ever.
let undone = { pane: null, time: 0 };
// By tab id: the pane that this viewer last had selected there.
const lastSelected = new Map();
const listeners = [];

export const windows = () => tree.windows;
export const tabs = () => tree.windows.flatMap((window) => window.tabs);
export const panes = () => tabs().flatMap((tab) => tab.panes);
export const findPane = (id) => panes().find((pane) => pane.pane === id);
export const selectedPane = () => findPane(selected);
export const selectedTab = () => tabs().find((tab) => tab.tab === selectedPane()?.tab);
/** Whether a person is looking at this viewer or at another. */
export const isAttended = () => tree.attended;
export const sameSize = (a, b) => a.cols === b.cols && a.rows === b.rows;

/** Where a pane has no label, its tab's title says more than the name of its shell. */
export function placeName(pane) {
  const title = pane.label || tabs().find(({ tab }) => tab === pane.tab).title;
  return title ? legible(title) : paneName(pane);
}

/** The pane where the person left this tab. The daemon's active one there may be a script's. */
export function lastPaneIn(tab) {
  const last = lastSelected.get(tab.tab);
  return findPane(last)?.tab === tab.tab ? last : tab.activePane;
}

export function onWorkspaceChange(listener) {
  listeners.push(listener);
}

export function watchWorkspace() {
  subscribe("workspace.watch", { gui: true }, take);
  // The viewer may have stayed behind while the person was elsewhere, or Dinotty was away.
  const catchUp = () => selected && known !== selected && activate(selected);
  addEventListener("focus", catchUp);
  addEventListener("keydown", catchUp, { capture: true });
}

/** Catch up now with a change that this viewer made, which the subscription reports later. */
export async function refreshWorkspace() {
  take(await call("workspace.list"));
}

export async function select(pane) {
  if (pane === selected || !findPane(pane)) return;
  selected = pane;
  announce();
  await activate(pane);
}

/** Makes each pane the active one in turn, which leaves it the active one of its tab. */
async function activate(...targets) {
  if (!isConnected()) return;
  known = targets.at(-1);
  activating += 1;
  const calls = targets.map((pane) => callIfThere("pane.activate", { pane }));
  await Promise.allSettled(calls);
  activating -= 1;
  // A script may have moved the focus meanwhile. After a failure, this finds the move again.
  await refreshWorkspace().catch(() => {});
}

function take(next) {
  const tab = selectedPane()?.tab;
  tree = next;
  const moved = !activating && tree.activePane !== known;
  if (moved) known = tree.activePane;
  if (!selectedPane()) {
    selected = tabs().find((each) => each.tab === tab)?.activePane ?? tree.activePane;
  } else if (moved && known !== selected) {
    if (isInUse(selectedPane())) stayUnlessAsked();
    else selected = known;
  }
  announce();
}

/** The daemon is told of a stay, so that a reload and verbs with no pane find the person's pane. */
async function stayUnlessAsked() {
  const [here, there] = [selected, findPane(known)];
  const list = await callIfThere("block.list", { pane: here, limit: 1 }).catch(() => null);
  if (selected !== here || known !== there.pane) return;
  if (list?.blocks.some(asksForMove)) return select(known);
  const isRival = undone.pane === known && performance.now() - undone.time < RIVAL_TIME;
  // A person who is in another window may have made the move themselves.
  if (isRival || !document.hasFocus()) return;
  undone = { pane: known, time: performance.now() };
  await activate(...[lastSelected.get(there.tab), here].filter(findPane));
}

function announce() {
  lastSelected.set(selectedPane()?.tab, selected);
  for (const listener of listeners) listener();
}
