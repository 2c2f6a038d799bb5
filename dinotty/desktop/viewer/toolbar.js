// The page's fixed buttons, and the Open API's switch.

import { newTab } from "./actions.js";
import { call, subscribe } from "./daemon.js";
import { byId, setText } from "./dom.js";
import { signOut } from "./session.js";
import { showShortcuts } from "./shortcuts.js";
import { fit, focusTerminal } from "./stage.js";
import { toggleTheme } from "./theme.js";
import { selectedTab } from "./workspace.js";

export function startToolbar() {
  byId("new-tab").onclick = byId("first-tab").onclick = newTab;
  byId("theme").onclick = toggleTheme;
  byId("sign-out").onclick = signOut;
  byId("help").onclick = showShortcuts;
  byId("fit").onclick = () => {
    fit(selectedTab());
    focusTerminal();
  };

  // The switch moves when the daemon says that the setting has, whoever changed it.
  const toggle = byId("switch");
  toggle.onclick = () =>
    call("settings.update", { openApi: { enabled: toggle.ariaChecked !== "true" } });
  subscribe("access.watch", {}, ({ enabled }) => {
    toggle.ariaChecked = enabled;
    setText(byId("switch-state"), enabled ? "On" : "Off");
    byId("switch-is-off").hidden = enabled;
  });
}
