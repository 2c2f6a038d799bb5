// The form that narrows the audit log to a token, a pane, a time or some text.

import { agentTokens } from "../daemon/access.js";
import { panes } from "../daemon/workspace.js";
import { byId, keyedList, setText } from "../page/dom.js";
import { legible, paneName } from "../page/wording.js";

/** Enough of an id to tell namesakes apart. */
export const shortId = (id) => id.slice(-4);

export function createFilter(onChange) {
  const form = byId("audit-filter", HTMLFormElement);
  form.oninput = onChange;
  form.onsubmit = (event) => event.preventDefault();
  const offerTokens = choices(form.token, "Any token");
  const offerPanes = choices(form.pane, "Any pane");

  return {
    params() {
      const given = [...new FormData(form)].filter(([, value]) => value);
      const isTime = (name) => name === "since" || name === "until";
      const spelt = ([name, value]) => [name, isTime(name) ? new Date(value).toJSON() : value];
      return Object.fromEntries(given.map(spelt));
    },
    /** Revoked tokens and closed panes can be chosen once an entry has named them. */
    offer(entries) {
      offerTokens([
        ...entries.map(({ token, tokenName }) => [token, legible(tokenName)]),
        ...agentTokens().map(({ id, name }) => [id, legible(name)]),
      ]);
      const inPanes = entries.filter(({ pane }) => pane);
      offerPanes([
        ...inPanes.map(({ pane, paneLabel }) => [pane, legible(paneLabel ?? "closed pane")]),
        ...panes().map((pane) => [pane.pane, paneName(pane)]),
      ]);
    },
  };
}

/** A function that adds `[id, name]` pairs to a select's options. */
function choices(select, any) {
  const labels = new Map([["", any]]);
  const create = ([id]) => {
    const option = new Option("", id);
    return { element: option, update: ([, label]) => setText(option, label) };
  };
  const show = keyedList(select, ([id]) => id, create);
  return (pairs) => {
    for (const [id, name] of pairs) labels.set(id, `${name} (${shortId(id)})`);
    show([...labels]);
  };
}
