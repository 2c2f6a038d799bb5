// Says why the daemon does not answer, and disables what needs it meanwhile.

import { byId, setIcon, setText } from "../page/dom.js";
import { focusTerminal } from "../terminal/keyboard.js";

const NOTICES = {
  restarting: { icon: "spinner", text: "Dinotty is restarting. Reconnecting…" },
  lost: { icon: "spinner", text: "The connection to Dinotty was lost. Reconnecting…" },
  hung: { icon: "alert", text: "Dinotty is running, but does not answer. Waiting for it…" },
  stopped: { icon: "power", text: "Dinotty has stopped. Run dinotty to start it and sign in." },
};

export function showConnection(state) {
  const banner = byId("offline");
  const wasAway = !banner.hidden;
  banner.hidden = state === "connected";
  for (const part of document.querySelectorAll(".needs-daemon")) {
    part.toggleAttribute("disabled", !banner.hidden);
  }
  if (!banner.hidden) {
    setIcon(banner.querySelector("svg"), NOTICES[state].icon);
    setText(banner.querySelector("span"), NOTICES[state].text);
  } else if (wasAway && document.activeElement === document.body) {
    focusTerminal();
  }
}
