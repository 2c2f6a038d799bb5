// Getting and ending the session cookie, which scripts cannot read.

import { byId } from "../page/dom.js";

// Not among the preferences: it is half of a secret, of which the cookie is the other half.
const KEY = "dinotty.key";

/** The path with the session's key, if the daemon gave one. */
export function keyed(path) {
  const key = localStorage.getItem(KEY);
  return key ? `${path}?key=${key}` : path;
}

export async function hasSession() {
  const response = await fetch(keyed("/api/auth/session"));
  return (await response.json()).signedIn;
}

/** The fields of the link that opened the page, which leave the address bar and the history. */
export function takeLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  history.replaceState(null, "", "/");
  // A link that is pasted over this page's address changes the fragment and loads nothing.
  addEventListener("hashchange", () => location.reload());
  return link;
}

/** Resolves once there is a session: the browser's own, the code's, or one for a typed token. */
export async function signIn(code) {
  const refused = code && (await logIn({ code }));
  if (await hasSession()) return;
  await askForToken(refused ? "This link has been used or has expired. Get a new one." : "");
}

export function signOut() {
  // The daemon then closes the connection, and the page starts over.
  return fetch(keyed("/api/auth"), { method: "DELETE" });
}

function askForToken(complaint) {
  const form = byId("sign-in", HTMLFormElement);
  const show = (text) => (byId("sign-in-error").textContent = text);
  show(complaint);
  form.hidden = false;
  return new Promise((resolve) => {
    form.onsubmit = async (event) => {
      event.preventDefault();
      const refused = await logIn({ token: form.token.value.trim() });
      if (refused) return show(`Not signed in: ${refused}.`);
      form.reset();
      form.hidden = true;
      resolve();
    };
  });
}

/** Why it failed, or null. */
async function logIn(credential) {
  try {
    const body = JSON.stringify({ ...credential, takes_key: true });
    const { error, key } = await (await fetch("/api/auth", { method: "POST", body })).json();
    if (!error) localStorage.setItem(KEY, key ?? "");
    return error ?? null;
  } catch {
    return "Dinotty does not answer";
  }
}
