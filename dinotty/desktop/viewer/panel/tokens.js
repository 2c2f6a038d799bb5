// The agent tokens: what each may do, and pausing or revoking one.

import { agentTokens, onAccessChange, tokenName } from "../daemon/access.js";
import { callIfThere } from "../daemon/connection.js";
import { findPane } from "../daemon/workspace.js";
import { confirmed } from "../page/dialogs.js";
import { byId, element, icon, iconButton, keyedList, setIcon, setText } from "../page/dom.js";
import { legible, moment, paneName, storagePlace } from "../page/wording.js";
import { OWN, startTokenForm } from "./token-form.js";

export function startTokens() {
  const show = keyedList(byId("tokens"), (token) => token.id, createToken);
  const refresh = () => show(agentTokens());
  onAccessChange(({ tokens }) => {
    byId("no-tokens").hidden = tokens.length > 0;
    refresh();
  });
  startTokenForm();
  return refresh;
}

function createToken(token) {
  const ask = (method, params) => callIfThere(method, { token: token.id, ...params });
  const symbol = icon("key");
  const name = element("strong");
  const pause = element("button", { class: "small" });
  pause.onclick = () => ask(token.paused ? "token.resume" : "token.pause");
  const revoke = element("button", { class: "small" }, "Revoke");
  revoke.onclick = async () => {
    const text = "Whatever uses this token loses its access at once. This cannot be undone.";
    if (await confirmed({ title: `Revoke ${tokenName(token)}?`, text, verb: "Revoke" })) {
      await ask("token.revoke");
      if (document.activeElement === document.body) byId("new-token").focus();
    }
  };
  const buttons = element("span", { class: "pager" }, pause, revoke);
  const rights = element("span", { class: "chips" });
  const allowed = element("span", { class: "chips" });
  const facts = element("span", { class: "facts" });

  function createEntry(entry) {
    const drop = () => ask("token.update", { allow: token.allow.filter((each) => each !== entry) });
    const remove = iconButton("close", `Ask again before ${legible(entry)}`, drop);
    const words = element("code", {}, legible(entry));
    return { element: element("span", {}, words, remove), update() {} };
  }
  const showAllowed = keyedList(allowed, (entry) => entry, createEntry);

  return {
    element: element("li", {}, symbol, name, buttons, rights, allowed, facts),
    // A scope names panes, whose names change.
    update(latest) {
      token = latest;
      setIcon(symbol, token.paused ? "pause" : "key");
      setText(name, tokenName(token));
      setText(pause, token.paused ? "Resume" : "Pause");
      pause.ariaLabel = `${pause.textContent} ${tokenName(token)}`;
      revoke.ariaLabel = `Revoke ${tokenName(token)}`;
      rights.replaceChildren(...describeRights(token).map((text) => element("span", {}, text)));
      showAllowed(token.ask ? [...new Set(token.allow)] : []);
      const life = token.expiresAt ? `Expires ${moment(token.expiresAt)}` : "Never expires";
      const all = [token.paused && "Paused", life, token.storedIn && storagePlace(token)];
      setText(facts, all.filter(Boolean).join(" · "));
    },
  };
}

function describeRights({ capabilities, scopes, profile, secrets, ask, allow }) {
  return [
    ...capabilities.map((capability) => grant(capability, scopes[capability])),
    profile && `only in the profile ${legible(profile)}`,
    ...secrets.map((secret) => `uses ${secret}`),
    ask && (allow.length ? "asks first, except for:" : "asks first"),
  ].filter(Boolean);
}

function grant(capability, scope) {
  const verb = capability.replace("terminal:", "");
  if (!scope) return verb;
  return `${verb} in ${scope.map(placeName).join(", ") || "no pane"}`;
}

function placeName(id) {
  if (id === OWN) return "its own panes";
  const pane = findPane(id);
  return pane ? paneName(pane) : "a closed pane";
}
