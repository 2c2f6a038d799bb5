// Getting and ending the session cookie, which scripts cannot read.

import { byId } from "./dom.js";

export async function hasSession() {
  const response = await fetch("/api/auth/session");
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
  return fetch("/api/auth", { method: "DELETE" });
}

function askForToken(complaint) {
  const form = byId("sign-in");
  const show = (text) => (byId("sign-in-error").textContent = text);
  show(complaint);
  form.hidden = false;
  return new Promise((resolve) => {
    form.onsubmit = async (event) => {
      event.preventDefault();
      const refused = await logIn({ token: form.elements.token.value.trim() });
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
    const response = await fetch("/api/auth", { method: "POST", body: JSON.stringify(credential) });
    return response.ok ? null : (await response.json()).error;
  } catch {
    return "Dinotty does not answer";
  }
}
