// The form that narrows the audit log to a token, a pane, a time or some text.

import { agentTokens } from "../daemon/access.js";
import { call } from "../daemon/connection.js";
import { panes } from "../daemon/workspace.js";
import { byId, keyedList, setText } from "../page/dom.js";
import { legible, paneName, shortId } from "../page/wording.js";

// To the minute, as the fields have it. The daemon then takes "To 17:35" to include 17:35:59.
const inUtc = (localTime) => `${new Date(localTime).toJSON().slice(0, 16)}Z`;

export function createFilter(onChange) {
  const form = byId("audit-filter", HTMLFormElement);
  form.oninput = onChange;
  form.onsubmit = (event) => event.preventDefault();
  const offerTokens = choices(form.token, "Any token");
  const offerPanes = choices(form.pane, "Any pane");
  // The whole log is read for its names once. Later ones come with the entries that are shown.
  let names = null;

  return {
    params() {
      const given = [...new FormData(form)].filter(([, value]) => value);
      const isTime = (name) => name === "since" || name === "until";
      const spelt = ([name, value]) => [name, isTime(name) ? inUtc(value) : value];
      return Object.fromEntries(given.map(spelt));
    },
    async offer(entries) {
      names ??= call("audit.names").catch(() => (names = null));
      const logged = (await names) ?? { tokens: [], panes: [] };
      const tokens = entries.map(({ token, tokenName }) => ({ id: token, name: tokenName }));
      const named = ({ id, name }) => [id, legible(name)];
      offerTokens([...logged.tokens, ...tokens, ...agentTokens()].map(named));
      const inPanes = entries.map(({ pane, paneLabel }) => ({ id: pane, label: paneLabel }));
      const labelled = ({ id, label }) => [id, legible(label ?? "closed pane")];
      offerPanes([
        ...[...logged.panes, ...inPanes].filter(({ id }) => id).map(labelled),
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
