// The bar that finds text in a terminal's screen and scrollback.

import { element, iconButton, setText } from "../page/dom.js";
import { SearchAddon } from "../vendor/addon-search.js";

// Outlines, which show in both themes. The current match is also selected.
const DECORATIONS = {
  matchBorder: "#c98a00",
  matchOverviewRuler: "#c98a00",
  activeMatchBorder: "#e5484d",
  activeMatchColorOverviewRuler: "#e5484d",
};
// The most matches that are outlined and counted.
const MAX_MATCHES = 1000;

/** Returns a function that opens the bar. */
export function addSearch(terminal, parent) {
  const addon = new SearchAddon({ highlightLimit: MAX_MATCHES });
  terminal.loadAddon(addon);
  const field = element("input", { "aria-label": "Find", placeholder: "Find", spellcheck: false });
  const count = element("span", { class: "muted", role: "status" });
  const options = { decorations: DECORATIONS };
  const older = () => addon.findPrevious(field.value, options);
  const newer = () => addon.findNext(field.value, options);
  const steps = [iconButton("up", "Older match", older), iconButton("down", "Newer match", newer)];
  steps.forEach((button) => button.classList.add("repeats"));
  const closer = iconButton("close", "Close the search", close);
  const bar = element("form", { role: "search", hidden: "" }, field, count, ...steps, closer);
  parent.append(bar);

  field.oninput = () => {
    setText(count, "");
    older();
  };
  bar.onsubmit = (event) => event.preventDefault();
  bar.onkeydown = ({ key, shiftKey, target }) => {
    if (key === "Escape") close();
    if (key === "Enter" && target === field) (shiftKey ? newer : older)();
  };
  addon.onDidChangeResults(({ resultIndex, resultCount }) => {
    const total = resultCount < MAX_MATCHES ? resultCount : `${MAX_MATCHES}+`;
    const found = resultIndex < 0 ? `${total}` : `${resultIndex + 1} of ${total}`;
    if (field.value) setText(count, resultCount ? found : "No match");
  });

  function close() {
    bar.hidden = true;
    setText(count, "");
    addon.clearDecorations();
    terminal.focus();
  }

  return () => {
    // The screen may have changed since the last search, so its text is looked for again.
    if (bar.hidden && field.value) older();
    bar.hidden = false;
    field.focus();
    field.select();
  };
}
