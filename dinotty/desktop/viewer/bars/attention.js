// Tells the daemon whether the person is looking and in which colours, and calls them if not.

import { call, isConnected, subscribe } from "../daemon/connection.js";
import { onRequestsChange, openRequests } from "../daemon/requests.js";
import { isAttended, onWorkspaceChange, panes } from "../daemon/workspace.js";
import { toast } from "../page/dialogs.js";
import { byId } from "../page/dom.js";
import { recall, remember } from "../page/preferences.js";
import { onThemeChange, terminalTheme } from "../page/theme.js";
import { paneName } from "../page/wording.js";
import { describeRequest } from "../panel/requests.js";
import { showRequests } from "../panel/side-panel.js";
import { goToQuestion } from "../stage/actions.js";

export function startAttention() {
  let leave = null;
  const report = () => {
    leave?.();
    leave = document.hasFocus() ? subscribe("viewer.attend", {}, () => {}) : null;
  };
  addEventListener("focus", report);
  addEventListener("blur", report);
  report();
  addEventListener("focus", reportColours);
  onThemeChange(reportColours);
  startNotifications();
}

/** Programs ask the daemon for them, to choose a light or a dark theme of their own. */
export function reportColours() {
  const { foreground, background, cursor } = terminalTheme();
  if (isConnected()) call("viewer.setColours", { foreground, background, cursor });
}

/** The tray notifies by itself. These are for a daemon that has none, or is on another computer. */
function startNotifications() {
  const choice = byId("notify", HTMLInputElement);
  choice.checked = recall("notify", false);
  choice.onchange = async () => {
    if (choice.checked && (await Notification.requestPermission()) !== "granted") {
      choice.checked = false;
      toast("The browser does not allow notifications from this page.");
    }
    remember("notify", choice.checked);
  };

  // Returns a function that takes all the calls of one kind, and shows those that are new.
  const notifier = () => {
    let known = [];
    return (calls) => {
      const added = calls.filter(({ tag }) => !known.includes(tag));
      known = calls.map(({ tag }) => tag);
      if (choice.checked && !isAttended()) added.forEach(notify);
    };
  };
  const [ofSecrets, ofRequests] = [notifier(), notifier()];
  const asksForSecret = (pane) => pane.input?.kind === "secret";
  onWorkspaceChange(() => ofSecrets(panes().filter(asksForSecret).map(callForSecret)));
  onRequestsChange(() => ofRequests(openRequests().map(callForRequest)));
}

function callForSecret(pane) {
  const body = `A command in ${paneName({ ...pane, title: null })} is waiting for a secret.`;
  return { tag: pane.pane, body, show: () => goToQuestion(pane.pane) };
}

function callForRequest(request) {
  return { tag: request.id, body: `${describeRequest(request)}.`, show: showRequests };
}

function notify({ tag, body, show }) {
  new Notification("Dinotty", { body, tag }).onclick = () => {
    window.focus();
    show();
  };
}
