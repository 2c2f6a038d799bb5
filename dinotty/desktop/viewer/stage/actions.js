// What a person can do to tabs and panes, whether by button or by shortcut.

import { call, callIfThere } from "../daemon/connection.js";
import { noteUse } from "../daemon/following.js";
import {
  findPane,
  lastPaneIn,
  panes,
  refreshWorkspace,
  select,
  selectedPane,
  selectedTab,
  tabs,
} from "../daemon/workspace.js";
import { askForText, confirmed } from "../page/dialogs.js";
import { legible, mostUrgent, paneName, paneState, tabName } from "../page/wording.js";
import { focusTerminal, terminals, typingAhead } from "../terminal/keyboard.js";

// The ids of the panes that the person has closed in this page.
export const closedByPerson = new Set();

export function goTo(pane) {
  noteUse(pane);
  select(pane);
  focusTerminal();
}

/** The question is in the pane's last line, however far up the person had scrolled. */
export function goToQuestion(pane) {
  goTo(pane);
  terminals.get(pane)?.showLastLine();
}

export function enterTab(tab) {
  const pane = entrance(tab);
  (paneState(findPane(pane)).tone === "waiting" ? goToQuestion : goTo)(pane);
}

/** The pane that gets the keyboard on entering a tab: the one that made it amber, if any did. */
export function entrance(tab) {
  const activePane = lastPaneIn(tab);
  const urgent = mostUrgent({ ...tab, activePane });
  return paneState(urgent).tone === "waiting" ? urgent.pane : activePane;
}

export function stepTab(step) {
  enterTab(neighbour(tabs(), selectedTab(), step));
}

export function stepPane(pane, step) {
  goTo(neighbour(selectedTab().panes, pane, step).pane);
}

export function newTab() {
  return open("tab.create", { window: selectedTab()?.window });
}

export function split(pane, direction) {
  return open("pane.split", { pane: pane.pane, direction });
}

export function search(pane) {
  select(pane.pane);
  terminals.get(pane.pane).search();
}

export function closePane(pane) {
  const params = { pane: pane.pane };
  return close(paneName(pane), (each) => each.pane === pane.pane, "pane.close", params);
}

export function closeTab(tab) {
  return close(tabName(tab), (each) => each.tab === tab.tab, "tab.close", { tab: tab.tab });
}

export const renamePane = (pane) => rename("Rename the pane", pane.pane, pane.label);
export const renameTab = (tab) => rename("Rename the tab", tab.tab, tab.title);

function neighbour(items, item, step) {
  return items.at((items.indexOf(item) + step) % items.length);
}

function open(method, params) {
  return typingAhead(async () => {
    const { pane } = await call(method, params);
    await refreshWorkspace();
    goTo(pane);
    return pane;
  });
}

async function close(name, isClosing, method, params) {
  // A tab may have gained a pane that is not in the last tree yet.
  await refreshWorkspace();
  const closing = panes().filter(isClosing).map((each) => each.pane);
  const lists = await Promise.all(closing.map((pane) => callIfThere("pane.jobs", { pane })));
  const jobs = lists.flatMap((list) => list?.jobs ?? []);
  const question = {
    title: `Close ${name}?`,
    text: "This ends what is still running there:",
    quote: jobs.map(legible).join("\n"),
    verb: "Close",
  };
  if (jobs.length && !(await confirmed(question))) return;
  closing.forEach((pane) => closedByPerson.add(pane));
  // The panes leave the tree at once, but the reply waits for their programs to end.
  const left = async () => {
    await refreshWorkspace();
    return selectedPane()?.pane;
  };
  await Promise.all([callIfThere(method, params), typingAhead(left)]);
}

async function rename(title, target, current) {
  const label = await askForText({ title, value: current ?? "" });
  if (label !== null) await call("label.set", { target, label: label.trim() });
}
