// The dialog that makes an agent token, with a sandbox if one is wanted, and shows it once.

import { call } from "../daemon/connection.js";
import { selectedPane } from "../daemon/workspace.js";
import { byId, setText } from "../page/dom.js";
import { legible, paneName } from "../page/wording.js";

export const OWN = "own";
const CONFINED_TO_OWN = ["terminal:write", "terminal:kill"];

const dialog = byId("token-dialog", HTMLDialogElement);
const form = byId("token-form", HTMLFormElement);
const secret = byId("secret");

export function startTokenForm() {
  // The selection can move while the dialog is open.
  let pane;
  let creating = false;

  byId("new-token").onclick = () => {
    pane = selectedPane();
    form.reset();
    showOptions();
    byId("token-scope").hidden = !pane;
    setText(byId("token-pane"), pane ? paneName(pane) : "");
    setText(byId("token-error"), "");
    setText(byId("copy-secret"), "Copy");
    showSecret(null);
    dialog.showModal();
    offerProfiles();
  };
  byId("cancel-token").onclick = () => dialog.close();
  byId("copy-secret").onclick = async () => {
    await navigator.clipboard.writeText(secret.textContent);
    setText(byId("copy-secret"), "Copied");
  };
  dialog.onclose = () => showSecret(null);
  form.onchange = showOptions;
  // Such a token can use no pane that is open, so it has to be able to open its own.
  form.confinement.onchange = () => {
    if (form.confinement.value) form.capability.forEach((box) => (box.checked = true));
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (creating) return;
    creating = true;
    try {
      const fields = new FormData(form);
      const params = describeToken(fields, pane);
      const profile = await chosenProfile(fields, params.name);
      showSecret((await call("token.create", { ...params, profile })).token);
      // It may have been dismissed meanwhile, and the secret is given only once.
      if (!dialog.open) dialog.showModal();
      byId("copy-secret").focus();
    } catch (error) {
      setText(byId("token-error"), error.message);
    } finally {
      creating = false;
    }
  };
}

function showSecret(text) {
  secret.textContent = text;
  form.hidden = text !== null;
  byId("token-made").hidden = text === null;
}

function showOptions() {
  byId("token-sandbox").hidden = form.confinement.value !== "sandbox";
  byId("token-allow").hidden = !form.ask.checked;
}

async function offerProfiles() {
  const names = Object.keys((await call("settings.get")).profiles);
  const option = (name) => new Option(`In the profile ${legible(name)}`, `profile:${name}`);
  byId("token-profiles").replaceChildren(...names.map(option));
  byId("token-profiles").hidden = names.length === 0;
}

const linesOf = (text) => text.match(/\S(.*\S)?/g) ?? [];

function describeToken(fields, pane) {
  const name = fields.get("name").trim();
  if (!name) throw new Error("Give the token a name, such as that of the tool that will use it.");
  const capabilities = fields.getAll("capability");
  if (!capabilities.length) throw new Error("Choose at least one thing that the token may do.");
  const where = fields.get("where");
  const confined = { own: CONFINED_TO_OWN, selected: capabilities, any: [] }[where];
  const scope = [where === "own" ? OWN : pane?.pane];
  const scoped = capabilities.filter((each) => confined.includes(each));
  return {
    name,
    capabilities,
    scopes: Object.fromEntries(scoped.map((each) => [each, scope])),
    expiresIn: Number(fields.get("lifetime")) || null,
    store: fields.has("store"),
    ask: fields.has("ask"),
    allow: fields.has("ask") ? linesOf(fields.get("allow")) : [],
  };
}

/** A new sandbox is tried by the daemon, and saved as a profile. */
async function chosenProfile(fields, name) {
  const choice = fields.get("confinement");
  if (choice !== "sandbox") return choice.replace("profile:", "") || null;
  const write = linesOf(fields.get("folders"));
  if (!write.length || !write.every((folder) => /^(\/|~$|~\/|[A-Za-z]:)/.test(folder))) {
    throw new Error("Name the folders that it may change by their full paths, as in ~/project.");
  }
  if (fields.get("where") === "selected") {
    throw new Error("The selected pane is outside the new sandbox, so the token could not use it.");
  }
  return (await call("profile.sandbox", { name, write, network: fields.has("network") })).profile;
}
