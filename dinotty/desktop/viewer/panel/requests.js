// The requests that wait for the person, each with its whole command and three answers.

import { tokenName } from "../daemon/access.js";
import { call } from "../daemon/connection.js";
import { onRequestsChange, openRequests } from "../daemon/requests.js";
import { byId, element, keyedList, setText } from "../page/dom.js";
import { secretField } from "./secret-field.js";

// Milliseconds for which a request cannot be allowed after it has appeared, moved or changed.
// A click that was aimed at something else must not allow it.
const SETTLING_TIME = 700;
// The daemon's limit.
const MAX_REASON = 4096;
const WANTS = { run: "run a command", input: "type", pane: "open a pane" };

export function startRequests() {
  const list = byId("requests");
  const show = keyedList(list, ({ request }) => request.id, createRequest);
  // All that decides what a request looks like and where it is: itself, and those above it.
  const placed = (request, index, all) => {
    const above = all.slice(0, index + 1);
    return { request, look: JSON.stringify(above.map(({ id, details }) => [id, details])) };
  };
  onRequestsChange(() => show(openRequests().map(placed)));
}

export const describeRequest = ({ token, tokenName: name, kind }) =>
  `${tokenName({ id: token, name })} asks to ${WANTS[kind]}`;

function createRequest({ request }) {
  const title = element("strong");
  const lines = request.shown.split(/(?<=\n)/).map((line) => element("span", {}, line));
  const command = element("pre", { class: "quote verbatim", "aria-label": "Command" });
  lines.forEach((line) => command.append(line));
  const length = lines.length > 1 && element("p", { class: "muted" }, `${lines.length} lines`);
  const details = element("dl");
  const values = element("div", { class: "values" });
  const showFields = keyedList(values, (name) => name, createValueField);
  const late = element("p", { class: "muted" }, "Its call has ended. It runs only if asked again.");
  const once = element("button", { class: "primary small", value: "once" }, "Allow once");
  const always = element("button", { class: "small", value: "always" }, "Always allow");
  const covers = element("p", { class: "muted" });
  const allowing = element("form", {}, values, element("footer", {}, once, always), covers);
  const reason = element("input", { "aria-label": "Reason", maxlength: MAX_REASON });
  reason.placeholder = "Reason, for the agent";
  const refuse = element("button", { class: "small" }, "Refuse");
  const refusing = element("form", {}, element("footer", {}, reason, refuse));

  const answer = (event, params) => {
    event.preventDefault();
    call("request.answer", { request: request.id, ...params });
  };
  refusing.onsubmit = (event) => answer(event, { allow: false, reason: reason.value.trim() });
  allowing.onsubmit = (event) => {
    const given = { allow: true, values: Object.fromEntries(new FormData(allowing)) };
    // The entries are named, so that exactly those which were shown are added.
    const lasting = event.submitter === always && { always: true, entries: request.entries };
    answer(event, { ...given, ...lasting });
  };

  let shownLook = null;
  let settling = null;
  const enable = (enabled) => [once, always].forEach((each) => (each.disabled = !enabled));
  return {
    element: element("li", {}, title, length, command, details, late, allowing, refusing),
    update({ request: latest, look }) {
      request = latest;
      setText(title, describeRequest(request));
      late.hidden = request.waiting;
      const added = [...request.entries, ...request.ungranted];
      always.hidden = added.length === 0;
      setText(covers, describeAlways(request));
      showFields(request.missing);
      if (look === shownLook) return;
      shownLook = look;
      details.replaceChildren(...request.details.flatMap(detail));
      enable(false);
      clearTimeout(settling);
      settling = setTimeout(enable, SETTLING_TIME, true);
    },
  };
}

function detail({ label, text }) {
  return [element("dt", {}, label), element("dd", { class: "verbatim" }, text)];
}

function describeAlways({ entries, ungranted }) {
  const commands = entries.map((entry) => `run commands that begin with “${entry}”`);
  const rights = [...commands, ...ungranted.map((name) => `use the secret ${name}`)];
  return rights.length ? `Always lets this token ${rights.join(", and ")}.` : "";
}

function createValueField(name) {
  const field = secretField({ name, required: "" });
  return { element: element("label", { class: "field" }, `Value of ${name}`, field), update() {} };
}
