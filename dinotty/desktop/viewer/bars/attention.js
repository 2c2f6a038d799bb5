// Tells the daemon whether the person is looking and in which colours, and calls them if not.

import { call, isConnected, subscribe } from "../daemon/connection.js";
import { isAttended, onWorkspaceChange, panes } from "../daemon/workspace.js";
import { toast } from "../page/dialogs.js";
import { byId } from "../page/dom.js";
import { recall, remember } from "../page/preferences.js";
import { onThemeChange, terminalTheme } from "../page/theme.js";
import { paneName } from "../page/wording.js";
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

  let known = [];
  onWorkspaceChange(() => {
    const asking = panes().filter((pane) => pane.input?.kind === "secret");
    const added = asking.filter(({ pane }) => !known.includes(pane));
    known = asking.map(({ pane }) => pane);
    if (choice.checked && !isAttended()) added.forEach(notify);
  });
}

function notify(pane) {
  const body = `A command in ${paneName({ ...pane, title: null })} is waiting for a secret.`;
  new Notification("Dinotty", { body, tag: pane.pane }).onclick = () => {
    window.focus();
    goToQuestion(pane.pane);
  };
}
