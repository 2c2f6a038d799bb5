// The agent tokens: listing them, revoking one, and making one, whose secret is shown once.

import { agentTokens, onAccessChange } from "../daemon/access.js";
import { call, callIfThere } from "../daemon/connection.js";
import { findPane, selectedPane } from "../daemon/workspace.js";
import { confirmed } from "../page/dialogs.js";
import { byId, element, icon, keyedList, setText } from "../page/dom.js";
import { legible, moment, paneName } from "../page/wording.js";

const OWN = "own";
const CONFINED_TO_OWN = ["terminal:write", "terminal:kill"];

export function startTokens() {
  const show = keyedList(byId("tokens"), (token) => token.id, createToken);
  const refresh = () => show(agentTokens());
  onAccessChange(({ tokens }) => {
    byId("no-tokens").hidden = tokens.length > 0;
    refresh();
  });
  startForm();
  return refresh;
}

function startForm() {
  const dialog = byId("token-dialog", HTMLDialogElement);
  const form = byId("token-form", HTMLFormElement);
  const secret = byId("secret");
  // The selection can move while the dialog is open.
  let pane;
  let creating = false;

  byId("new-token").onclick = () => {
    pane = selectedPane();
    form.reset();
    byId("token-scope").hidden = !pane;
    setText(byId("token-pane"), pane ? paneName(pane) : "");
    setText(byId("token-error"), "");
    setText(byId("copy-secret"), "Copy");
    showSecret(null);
    dialog.showModal();
  };
  byId("cancel-token").onclick = () => dialog.close();
  byId("copy-secret").onclick = async () => {
    await navigator.clipboard.writeText(secret.textContent);
    setText(byId("copy-secret"), "Copied");
  };
  dialog.onclose = () => showSecret(null);
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (creating) return;
    creating = true;
    try {
      showSecret((await call("token.create", request(new FormData(form), pane))).token);
      // It may have been dismissed meanwhile, and the secret is given only once.
      if (!dialog.open) dialog.showModal();
      byId("copy-secret").focus();
    } catch (error) {
      setText(byId("token-error"), error.message);
    } finally {
      creating = false;
    }
  };

  function showSecret(text) {
    secret.textContent = text;
    form.hidden = text !== null;
    byId("token-made").hidden = text === null;
  }
}

function request(fields, pane) {
  const name = fields.get("name").trim();
  if (!name) throw new Error("Give the token a name, such as that of the tool that will use it.");
  const capabilities = fields.getAll("capability");
  if (!capabilities.length) throw new Error("Choose at least one thing that the token may do.");
  const scope = (capability) => {
    const own = fields.has("own") && CONFINED_TO_OWN.includes(capability) ? [OWN] : [];
    return fields.has("scoped") ? [pane.pane, ...own] : own;
  };
  const scopes = capabilities.map((each) => [each, scope(each)]).filter(([, each]) => each.length);
  return {
    name,
    capabilities,
    scopes: Object.fromEntries(scopes),
    expiresIn: Number(fields.get("lifetime")) || null,
    store: fields.has("store"),
  };
}

function createToken(token) {
  const name = legible(token.name);
  const chips = element("span", { class: "chips" });
  const life = token.expiresAt ? `Expires ${moment(token.expiresAt)}` : "Never expires";
  const place = token.storedIn === "file" ? "In a file" : "In the keyring";
  const revoke = element("button", { class: "small", "aria-label": `Revoke ${name}` }, "Revoke");
  revoke.onclick = async () => {
    const text = "Whatever uses this token loses its access at once. This cannot be undone.";
    if (await confirmed({ title: `Revoke ${name}?`, text, verb: "Revoke" })) {
      await callIfThere("token.revoke", { token: token.id });
      if (document.activeElement === document.body) byId("new-token").focus();
    }
  };
  return {
    element: element(
      "li",
      {},
      icon("key"),
      element("strong", {}, name),
      revoke,
      chips,
      element("span", { class: "facts" }, token.storedIn ? `${life} · ${place}` : life),
    ),
    // A scope names panes, whose names change.
    update() {
      const chip = (capability) => element("span", {}, grant(capability, token.scopes[capability]));
      chips.replaceChildren(...token.capabilities.map(chip));
    },
  };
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
