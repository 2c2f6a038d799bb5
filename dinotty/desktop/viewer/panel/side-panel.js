// The panel beside the terminals, which shows one of three pages.

import { isConnected } from "../daemon/connection.js";
import { onWorkspaceChange } from "../daemon/workspace.js";
import { byId } from "../page/dom.js";
import { recall, remember } from "../page/preferences.js";
import { arrowKeys, markSelected } from "../page/tablist.js";
import { startAudit } from "./audit.js";
import { startBlocks } from "./blocks.js";
import { startTokens } from "./tokens.js";

// In a window that side-panel.css counts as narrow, the panel covers the terminals.
const narrow = matchMedia("(max-width: 860px)");

let pages;
let current;

/** `view` is the name of a page to open at, if the link gave one. */
export function startSidePanel(view) {
  // Each start gives the function that brings its page up to date.
  const refreshers = { commands: startBlocks(), tokens: startTokens(), audit: startAudit(refresh) };
  const tabs = byId("pages").querySelectorAll("button");
  pages = Object.values(refreshers).map((refresh, index) => ({ refresh, tab: tabs[index] }));
  tabs.forEach((tab, index) => (tab.onclick = () => turnTo(index)));
  arrowKeys(byId("pages"), turnTo);
  byId("toggle-side").onclick = toggleSidePanel;
  onWorkspaceChange(refresh);

  const restore = () => setOpen(!narrow.matches && recall("sidePanel", true));
  narrow.addEventListener("change", restore);
  const asked = Object.keys(refreshers).indexOf(view);
  turnTo(Math.max(asked, 0));
  if (asked < 0) restore();
}

export function toggleSidePanel() {
  const open = byId("side").hidden;
  if (!narrow.matches) remember("sidePanel", open);
  setOpen(open);
}

function setOpen(open) {
  byId("side").hidden = !open;
  byId("toggle-side").ariaExpanded = open;
  refresh();
}

function turnTo(chosen) {
  current = chosen;
  pages.forEach(({ tab }, index) => {
    markSelected(tab, index === chosen);
    byId(tab.getAttribute("aria-controls")).hidden = index !== chosen;
  });
  refresh();
}

function refresh() {
  if (!byId("side").hidden && isConnected()) pages[current].refresh();
}
