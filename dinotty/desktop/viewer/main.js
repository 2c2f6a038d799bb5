// Starts the viewer: signs in, puts the parts on the page, and stays connected.

import { reportColours, startAttention } from "./bars/attention.js";
import { showConnection } from "./bars/connection-banner.js";
import { startShortcuts } from "./bars/shortcuts.js";
import { startStatusBar } from "./bars/status-bar.js";
import { startTabStrip } from "./bars/tab-strip.js";
import { startToolbar } from "./bars/toolbar.js";
import { watchAccess } from "./daemon/access.js";
import { CallError, onConnectionChange, stayConnected } from "./daemon/connection.js";
import { watchRequests } from "./daemon/requests.js";
import { hasSession, signIn, takeLink } from "./daemon/session.js";
import { watchWorkspace } from "./daemon/workspace.js";
import { toast } from "./page/dialogs.js";
import { byId, ignoreSecondClicks } from "./page/dom.js";
import { startTheme } from "./page/theme.js";
import { startSidePanel } from "./panel/side-panel.js";
import { askForFit, startStage } from "./stage/stage.js";
import { startKeyboard } from "./terminal/keyboard.js";
import { loadWidths } from "./terminal/widths.js";

// A refused call that nothing handles ends up here.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof CallError)) return;
  event.preventDefault();
  toast(event.reason.message);
});

startTheme();
const link = takeLink();
await Promise.all([signIn(link.get("code")), loadWidths()]);

byId("app").hidden = false;
ignoreSecondClicks();
startKeyboard();
startToolbar();
startTabStrip();
startSidePanel(link.get("view"));
startStage();
startStatusBar();
startShortcuts();
startAttention();
watchWorkspace();
watchAccess();
watchRequests();

onConnectionChange((state) => {
  showConnection(state);
  askForFit();
  reportColours();
});
await stayConnected(hasSession);
// The session has ended. Starting afresh leaves nothing of the terminals in the page.
location.reload();
