// The tabs of all the daemon's windows, in one row.

import { onWorkspaceChange, select, selectedTab, tabs, windows } from "../daemon/workspace.js";
import { byId, element, icon, iconButton, keyedList, setIcon, setText } from "../page/dom.js";
import { openMenu } from "../page/menu.js";
import { arrowKeys, markSelected } from "../page/tablist.js";
import { legible, tabName, tabState } from "../page/wording.js";
import { closeTab, enterTab, entrance, renameTab } from "../stage/actions.js";

export function startTabStrip() {
  const strip = byId("tabs");
  const show = keyedList(strip, (item) => item.tab.tab, createTab);
  arrowKeys(strip, (index) => select(entrance(tabs()[index])));
  onWorkspaceChange(() => show(windows().flatMap(headedTabs)));
  new ResizeObserver(revealSelected).observe(strip);
  // Most mice have no sideways wheel.
  strip.addEventListener("wheel", ({ deltaY }) => (strip.scrollLeft += deltaY), { passive: true });

  const all = byId("all-tabs");
  all.onclick = () => openMenu(all, windows().map((window) => window.tabs.map(menuItem)));
  const offerList = () => (all.hidden = strip.scrollWidth <= strip.clientWidth);
  onWorkspaceChange(offerList);
  addEventListener("resize", offerList);
}

const describe = (tab) => [tabName(tab), tabState(tab).text].filter(Boolean).join(": ");
const menuItem = (tab) => [describe(tab), () => enterTab(tab)];

function revealSelected() {
  const selected = byId("tabs").querySelector(".tab:has([aria-selected=true])");
  selected?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** Where there are several windows, each one's name stands before its first tab. */
function headedTabs(window, position, all) {
  const heading = all.length > 1 ? legible(window.label ?? `Window ${position + 1}`) : "";
  return window.tabs.map((tab, index) => ({ tab, heading: index ? "" : heading }));
}

function createTab({ tab }) {
  const windowName = element("span", { class: "window" });
  const symbol = icon("terminal");
  const name = element("span", { class: "name" });
  const button = element("button", { role: "tab", "aria-controls": "stage" }, symbol, name);
  button.onclick = () => enterTab(tab);
  button.ondblclick = () => renameTab(tab);
  button.onkeydown = ({ key }) => {
    if (key === "F2") renameTab(tab);
    if (key === "Delete") closeTab(tab);
  };
  const close = iconButton("close", "Close tab", ({ pointerType }) => {
    // A finger cannot hover, so it has not seen this button on a tab that is not selected.
    const unseen = pointerType === "touch" && tab !== selectedTab();
    (unseen ? enterTab : closeTab)(tab);
  });
  close.tabIndex = -1;
  const body = element("div", { class: "tab" }, button, close);

  return {
    element: element("div", { role: "presentation" }, windowName, body),
    update({ tab: latest, heading }) {
      tab = latest;
      const doing = tabState(tab);
      const selected = tab === selectedTab();
      const newlySelected = selected && button.ariaSelected !== "true";
      markSelected(button, selected);
      body.dataset.tone = doing.tone;
      setIcon(symbol, doing.icon);
      setText(windowName, heading);
      setText(name, tabName(tab));
      button.title = button.ariaLabel = describe(tab);
      if (newlySelected) queueMicrotask(revealSelected);
    },
  };
}
