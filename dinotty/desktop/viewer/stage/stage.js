// The selected tab: its panes and dividers, placed in the room that the window leaves.

import { isConnected } from "../daemon/connection.js";
import { isInUse } from "../daemon/following.js";
import {
  findPane,
  onWorkspaceChange,
  refreshWorkspace,
  sameSize,
  selectedPane,
  selectedTab,
} from "../daemon/workspace.js";
import { toast } from "../page/dialogs.js";
import { byId, keyedList, setText } from "../page/dom.js";
import { paced } from "../page/pacing.js";
import { cellSize, chosenFontSize, fontSizes } from "../terminal/font.js";
import { focusTerminal } from "../terminal/keyboard.js";
import { closedByPerson } from "./actions.js";
import { createDivider } from "./divider.js";
import { arrange, cellsThatFit } from "./geometry.js";
import { createPaneView } from "./pane-view.js";
import { isOursToSize, resize } from "./sizing.js";

// Milliseconds between resizes while a window is dragged: each one resends the scrollback.
const FIT_PAUSE = 150;

const showPanes = keyedList(byId("panes"), (item) => item.pane.pane, createPaneView);
const showDividers = keyedList(byId("dividers"), (item) => item.split.index, createDivider);
let shownShape = null;
let shownPane = null;
let fitsAsked = 0;
let fitsDone = 0;

const fitIfOurs = paced(async () => {
  const asked = fitsAsked;
  try {
    // The last tree may lack this viewer's own previous resize, or a script's.
    await refreshWorkspace();
    const tab = selectedTab();
    if (tab && isOursToSize(tab)) await fit(tab);
  } finally {
    fitsDone = asked;
    render();
  }
}, FIT_PAUSE);

export function startStage() {
  onWorkspaceChange(render);
  new ResizeObserver(askForFit).observe(byId("room"));
  addEventListener("focus", askForFit);
  document.addEventListener("visibilitychange", askForFit);
}

export function fit(tab) {
  return resize(tab, fullSize(tab));
}

export function askForFit() {
  if (document.hidden || !selectedTab() || !isConnected()) return;
  fitsAsked += 1;
  fitIfOurs();
}

function render() {
  const tab = selectedTab();
  // Each pane has a frame, so another set of panes leaves room for another number of cells.
  const shape = tab?.panes.map((each) => each.pane).join();
  if (shape !== shownShape) askForFit();
  shownShape = shape;

  // A person who is filling in a form keeps the focus, whatever scripts do to the panes.
  const focused = document.activeElement;
  const keysAreFree = focused === document.body || byId("room").contains(focused);
  byId("no-panes").hidden = Boolean(tab);
  byId("size").hidden = !tab;
  if (tab) showTab(tab);
  else showNothing();

  const pane = selectedPane();
  if (pane?.pane !== shownPane?.pane && keysAreFree) moveKeyboard(shownPane);
  shownPane = pane;
}

/** When a pane is closed under the person's hands, the rest of their line must go nowhere. */
function moveKeyboard(from) {
  const snatched = from && !findPane(from.pane) && !closedByPerson.has(from.pane) && isInUse(from);
  if (snatched) toast("The pane that you were using was closed. Click a terminal to go on.");
  else focusTerminal();
}

function showTab(tab) {
  // A tab that is about to be fitted does not flash up in a smaller font first.
  const settling = fitsDone < fitsAsked && isOursToSize(tab);
  const sizes = settling ? [chosenFontSize()] : fontSizes();
  const plans = sizes.map((size) => arrange(tab.layout, room(), cellSize(size)));
  const fitting = plans.findIndex((plan) => plan.fits);
  const [plan, fontSize] = [plans.at(fitting), sizes.at(fitting)];
  byId("stage").ariaBusy = String(settling);
  byId("stage").classList.toggle("scrolls", !plan.fits);
  showPanes(tab.panes.map((pane) => ({ pane, box: plan.panes.get(pane.pane), fontSize })));
  showDividers(plan.dividers.map((divider) => ({ ...divider, tab: tab.tab })));

  const { cols, rows } = selectedPane().size;
  setText(byId("size"), `${cols} × ${rows}`);
  byId("fit").hidden = settling || sameSize(tab.layout, fullSize(tab));
}

function showNothing() {
  showPanes([]);
  showDividers([]);
  byId("fit").hidden = true;
}

function fullSize(tab) {
  return cellsThatFit(tab.layout, room(), cellSize(chosenFontSize()));
}

function room() {
  const { width, height } = byId("room").getBoundingClientRect();
  return { width: Math.floor(width), height: Math.floor(height) };
}
