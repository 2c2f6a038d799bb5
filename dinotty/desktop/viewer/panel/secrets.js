// The secrets: storing one, saying which tokens may use it, and deleting it. No value is read back.

import { agentTokens, onAccessChange, tokenName } from "../daemon/access.js";
import { call, callIfThere, subscribe } from "../daemon/connection.js";
import { confirmed } from "../page/dialogs.js";
import { byId, element, icon, keyedList, setText } from "../page/dom.js";
import { storagePlace } from "../page/wording.js";
import { secretField } from "./secret-field.js";

const dialog = byId("secret-dialog", HTMLDialogElement);
const form = byId("secret-form", HTMLFormElement);
const nameField = byId("secret-name", HTMLInputElement);
const valueField = secretField({});
let secrets = [];

export function startSecrets() {
  const show = keyedList(byId("secrets"), (secret) => secret.name, createSecret);
  subscribe("secret.watch", {}, (latest) => {
    secrets = latest.secrets;
    byId("no-secrets").hidden = secrets.length > 0;
    show(secrets);
  });
  onAccessChange(() => show(secrets));

  byId("secret-value").append(valueField);
  byId("new-secret").onclick = () => edit(null);
  byId("cancel-secret").onclick = () => dialog.close();
  dialog.onclose = () => form.reset();
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await save();
      dialog.close();
    } catch (error) {
      setText(byId("secret-error"), error.message);
    }
  };
}

function edit(secret) {
  nameField.value = secret?.name ?? "";
  nameField.readOnly = Boolean(secret);
  valueField.required = !secret;
  valueField.placeholder = secret ? "Leave this empty to keep the value" : "";
  const choice = (token) => {
    const box = element("input", { type: "checkbox", name: "token", value: token.id });
    box.checked = Boolean(secret?.tokens.includes(token.id));
    return element("label", { class: "choice" }, box, tokenName(token));
  };
  byId("secret-tokens").replaceChildren(...agentTokens().map(choice));
  byId("secret-tokens").parentElement.hidden = agentTokens().length === 0;
  setText(byId("secret-error"), "");
  dialog.showModal();
}

function save() {
  const name = nameField.value;
  if (!nameField.readOnly && secrets.some((secret) => secret.name === name)) {
    throw new Error(`${name} is stored already. Use its Change button to replace it.`);
  }
  const tokens = new FormData(form).getAll("token");
  return call("secret.set", { name, value: valueField.value || null, tokens });
}

function createSecret(secret) {
  const { name } = secret;
  const button = (verb, onclick) =>
    element("button", { class: "small", "aria-label": `${verb} ${name}`, onclick }, verb);
  const remove = async () => {
    const text = "Its value is deleted, and is no longer masked in any output.";
    if (await confirmed({ title: `Delete ${name}?`, text, verb: "Delete" })) {
      await callIfThere("secret.delete", { name });
    }
  };
  const buttons = [button("Change", () => edit(secret)), button("Delete", remove)];
  const facts = element("span", { class: "facts" });
  const heading = [icon("lock"), element("strong", {}, name)];
  return {
    element: element("li", {}, ...heading, element("span", { class: "pager" }, ...buttons), facts),
    update(latest) {
      secret = latest;
      const users = agentTokens().filter(({ id }) => secret.tokens.includes(id));
      const who = users.length ? `For ${users.map(tokenName).join(", ")}` : "For no token yet";
      setText(facts, `${who} · ${storagePlace(secret)}`);
    },
  };
}
