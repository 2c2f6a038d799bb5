// Calls a person to the panes that wait for them: in the bottom bar, and in the page's title.

import { onWorkspaceChange, panes, selectedTab, tabs } from "../daemon/workspace.js";
import { byId, element, icon, keyedList, setIcon, setText } from "../page/dom.js";
import { paneName, paneState, tabName } from "../page/wording.js";
import { goToQuestion } from "../stage/actions.js";

export function startStatusBar() {
  const show = keyedList(byId("waiting"), (pane) => pane.pane, createNotice);
  onWorkspaceChange(() => {
    const waiting = panes().filter((pane) => paneState(pane).tone === "waiting");
    show(waiting);
    const tab = selectedTab();
    const subject = waiting.length ? `● ${paneState(waiting[0]).text}` : tab && tabName(tab);
    document.title = subject ? `${subject} · Dinotty` : "Dinotty";
  });
}

function createNotice(pane) {
  const symbol = icon("lock");
  const text = element("span");
  return {
    element: element("button", { onclick: () => goToQuestion(pane.pane) }, symbol, text),
    update(latest) {
      const doing = paneState(latest);
      setIcon(symbol, doing.icon);
      // Where the pane has no label, its tab's title says more than the name of its shell.
      const label = latest.label ?? tabs().find((tab) => tab.tab === latest.tab).title;
      setText(text, `${doing.text} in ${paneName({ ...latest, label })}`);
    },
  };
}
