// The panel beside the terminals, which shows the requests above one of four pages.

import { isConnected } from "../daemon/connection.js";
import { onWorkspaceChange } from "../daemon/workspace.js";
import { byId } from "../page/dom.js";
import { recall, remember } from "../page/preferences.js";
import { arrowKeys, markSelected } from "../page/tablist.js";
import { markFailuresSeen, startActivity } from "./activity.js";
import { startAudit } from "./audit.js";
import { startBlocks } from "./blocks.js";
import { startRequests } from "./requests.js";
import { startSecrets } from "./secrets.js";
import { startTokens } from "./tokens.js";

// In a window that side-panel.css counts as narrow, the panel covers the terminals.
const narrow = matchMedia("(max-width: 860px)");

let pages;
let current;

/** `view` is the name of a page to open at, if the link gave one. */
export function startSidePanel(view) {
  // Each start gives the function that brings its page up to date.
  const refreshers = {
    commands: startBlocks(),
    activity: startActivity(),
    tokens: startTokens(),
    audit: startAudit(refresh),
  };
  startRequests();
  startSecrets();
  const tabs = byId("pages").querySelectorAll("button");
  pages = Object.values(refreshers).map((refresh, index) => ({ refresh, tab: tabs[index] }));
  tabs.forEach((tab, index) => (tab.onclick = () => turnTo(index)));
  arrowKeys(byId("pages"), turnTo);
  byId("toggle-side").onclick = toggleSidePanel;
  onWorkspaceChange(refresh);

  const restore = () => setOpen(!narrow.matches && recall("sidePanel", true));
  narrow.addEventListener("change", restore);
  byId("activity-page").onclick = ({ target }) => {
    if (narrow.matches && target instanceof Element && target.matches(".answer")) setOpen(false);
  };
  const asked = Object.keys(refreshers).indexOf(view);
  turnTo(Math.max(asked, 0));
  if (asked < 0 && view !== "requests") restore();
}

export function showRequests() {
  setOpen(true);
  byId("requests").scrollTop = 0;
}

export function toggleSidePanel() {
  const open = byId("side").hidden;
  leavePage();
  if (!narrow.matches) remember("sidePanel", open);
  setOpen(open);
}

function setOpen(open) {
  byId("side").hidden = !open;
  byId("toggle-side").ariaExpanded = open;
  refresh();
}

function turnTo(chosen) {
  if (chosen !== current) leavePage();
  current = chosen;
  pages.forEach(({ tab }, index) => {
    markSelected(tab, index === chosen);
    byId(tab.getAttribute("aria-controls")).hidden = index !== chosen;
  });
  refresh();
}

function leavePage() {
  if (byId("activity-page").checkVisibility()) markFailuresSeen();
}

function refresh() {
  if (!byId("side").hidden && isConnected()) pages[current].refresh();
}
