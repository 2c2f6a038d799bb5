// The Open API's switch and the agent tokens, as the daemon last reported them.

import { legible, shortId } from "../page/wording.js";
import { subscribe } from "./connection.js";

let access = { tokens: [] };
const listeners = [];

export const agentTokens = () => access.tokens;

/** With the end of its id, if another token has the same name. */
export function tokenName({ id, name }) {
  const hasNamesake = id && access.tokens.some((other) => other.name === name && other.id !== id);
  return hasNamesake ? `${legible(name)} (${shortId(id)})` : legible(name);
}

export function onAccessChange(listener) {
  listeners.push(listener);
}

export function watchAccess() {
  subscribe("access.watch", {}, (latest) => {
    access = latest;
    for (const listener of listeners) listener(access);
  });
}
