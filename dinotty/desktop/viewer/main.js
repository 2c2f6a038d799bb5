// Starts the viewer: signs in, puts the parts on the page, and stays connected.

import { CallError, stayConnected } from "./daemon.js";
import { toast } from "./dialogs.js";
import { byId } from "./dom.js";
import { hasSession, signIn, takeLink } from "./session.js";
import { startShortcuts } from "./shortcuts.js";
import { startSidePanel } from "./side-panel.js";
import { askForFit, startStage } from "./stage.js";
import { startStatusBar } from "./status-bar.js";
import { startTabStrip } from "./tab-strip.js";
import { startTheme } from "./theme.js";
import { startToolbar } from "./toolbar.js";
import { loadWidths } from "./widths.js";
import { watchWorkspace } from "./workspace.js";

// A refused call that nothing handles ends up here. A lost connection has a banner of its own.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof CallError)) return;
  event.preventDefault();
  if (event.reason.code !== "unreachable") toast(event.reason.message);
});

startTheme();
const link = takeLink();
await Promise.all([signIn(link.get("code")), loadWidths()]);

byId("app").hidden = false;
startToolbar();
startTabStrip();
startSidePanel(link.get("view"));
startStage();
startStatusBar();
startShortcuts();
watchWorkspace();

await stayConnected({
  admitted: hasSession,
  onChange(connected) {
    byId("offline").hidden = connected;
    if (connected) askForFit();
  },
});
// The session has ended. Starting afresh leaves nothing of the terminals in the page.
location.reload();
