// What tokens are waiting for the person to allow, as the daemon last reported it.

import { subscribe } from "./connection.js";

let requests = [];
const listeners = [];

export const openRequests = () => requests;

export function onRequestsChange(listener) {
  listeners.push(listener);
}

export function watchRequests() {
  subscribe("request.watch", {}, (latest) => {
    requests = latest.requests;
    for (const listener of listeners) listener();
  });
}
