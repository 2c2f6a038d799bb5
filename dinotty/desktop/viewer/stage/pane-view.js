// One pane on the stage: a header that says what it is doing, above its terminal.

import { select, selectedPane } from "../daemon/workspace.js";
import { element, icon, iconButton, setBox, setIcon, setText } from "../page/dom.js";
import { folderName, legible, paneName, paneState } from "../page/wording.js";
import { Mirror } from "../terminal/mirror.js";
import { closePane, goTo, goToQuestion, renamePane, split } from "./actions.js";
import { createInputNotice } from "./input-notice.js";
import { createOwnership } from "./ownership.js";
import { openPaneMenu } from "./pane-menu.js";

export function createPaneView({ pane }) {
  const symbol = icon("terminal");
  const name = element("span", { class: "name" });
  const profile = element("span", { class: "profile" });
  const state = element("span", { class: "state" });
  const detail = element("span", { class: "detail" });
  const ownership = createOwnership(pane);
  const more = iconButton("more", "Pane menu", () => openPaneMenu(more, pane));
  more.ariaHasPopup = "menu";
  const buttons = element(
    "div",
    { class: "buttons" },
    ...ownership.buttons,
    iconButton("pencil", "Rename pane", () => renamePane(pane)),
    iconButton("split-right", "Split right", () => split(pane, "horizontal")),
    iconButton("split-down", "Split down", () => split(pane, "vertical")),
  );
  const close = iconButton("close", "Close pane", () => closePane(pane));
  const screen = element("div", { class: "screen" });
  const notice = createInputNotice(pane);
  const answer = () => goToQuestion(pane.pane);
  const facts = [symbol, name, profile, state, detail];
  const frame = element(
    "section",
    { class: "pane", "data-pane": pane.pane },
    element("header", {}, ...facts, buttons, ownership.driver, more, close),
    screen,
    element("p", { class: "invitation", onclick: answer }, "Click here to answer"),
    notice.element,
  );
  screen.addEventListener("focusin", () => select(pane.pane));
  frame.onclick = ({ target }) => {
    if (target instanceof Element && !target.closest("button, form")) goTo(pane.pane);
  };
  let mirror = null;

  return {
    element: frame,
    dispose: () => mirror.dispose(),
    update({ pane: latest, box, fontSize }) {
      pane = latest;
      const doing = paneState(pane);
      ownership.update(pane);
      notice.update(pane);
      setBox(frame, box);
      frame.ariaLabel = `Pane ${paneName(pane)}`;
      frame.ariaCurrent = String(pane === selectedPane());
      frame.dataset.tone = doing.tone;
      setIcon(symbol, doing.icon);
      setText(name, paneName(pane));
      setText(profile, legible(pane.profile ?? ""));
      profile.title = `Started through the profile ${profile.textContent}`;
      setText(state, doing.text);
      setText(detail, doing.text ? doing.detail : folderName(pane));
      detail.title = doing.detail || legible(pane.cwd ?? "");
      // xterm.js measures its element, so it starts only once that is on the page.
      mirror ??= new Mirror(pane, screen);
      mirror.update(pane, fontSize);
    },
  };
}
