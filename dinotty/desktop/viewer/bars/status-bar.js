// Calls a person to the requests and panes that wait for them, in the bottom bar and the title.

import { onRequestsChange, openRequests } from "../daemon/requests.js";
import { onWorkspaceChange, panes, placeName, selectedTab } from "../daemon/workspace.js";
import { byId, element, icon, keyedList, setIcon, setText } from "../page/dom.js";
import { paneState, tabName } from "../page/wording.js";
import { describeRequest } from "../panel/requests.js";
import { showRequests } from "../panel/side-panel.js";
import { goToQuestion } from "../stage/actions.js";

export function startStatusBar() {
  const show = keyedList(byId("waiting"), (notice) => notice.id, createNotice);
  const update = () => {
    const waiting = panes().filter((pane) => paneState(pane).tone === "waiting");
    const notices = [...openRequests().map(requestNotice), ...waiting.map(paneNotice)];
    show(notices);
    const tab = selectedTab();
    const subject = notices.length ? `● ${notices[0].title}` : tab && tabName(tab);
    document.title = subject ? `${subject} · Dinotty` : "Dinotty";
  };
  onWorkspaceChange(update);
  onRequestsChange(update);
}

function requestNotice(request) {
  const text = describeRequest(request);
  return { id: request.id, icon: "shield", title: text, text, onclick: showRequests };
}

function paneNotice(pane) {
  const { icon, text: title } = paneState(pane);
  const onclick = () => goToQuestion(pane.pane);
  return { id: pane.pane, icon, title, text: `${title} in ${placeName(pane)}`, onclick };
}

function createNotice({ onclick }) {
  const symbol = icon("lock");
  const text = element("span");
  return {
    element: element("button", { onclick }, symbol, text),
    update(notice) {
      setIcon(symbol, notice.icon);
      setText(text, notice.text);
    },
  };
}
