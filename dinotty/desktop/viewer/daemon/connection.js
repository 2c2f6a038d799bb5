// The control API's JSON-RPC over a WebSocket, which reconnects and subscribes again by itself.

import { keyed } from "./session.js";

// Milliseconds before the next attempt: they double from the first to the last.
const FIRST_RETRY = 200;
const LAST_RETRY = 3000;
// Milliseconds after which a daemon that has not come back counts as stopped.
const RETURN_TIME = 10_000;
// Milliseconds between two checks that the daemon answers, and how long it has for that.
const HEARTBEAT = 2000;
const ANSWER_TIME = 3000;
// What the daemon means by a WebSocket's close code.
const CLOSINGS = { 1001: "stopped", 1012: "restarting" };

export class CallError extends Error {
  /** `mayRepeat`: the call was never sent, or was cut off by an orderly restart. */
  constructor(code, message, mayRepeat = false) {
    super(message);
    this.code = code;
    this.mayRepeat = mayRepeat;
  }
}

let socket = null;
let state = "lost";
let lastId = 0;
const answers = new Map();
const wanted = new Set();
const open = new Map();
const listeners = [];

const ignore = () => {};
const unreachable = (mayRepeat) =>
  new CallError("unreachable", "Dinotty did not answer. Try again when it is back.", mayRepeat);
const refusal = ({ data, message }) =>
  data.reason === "restarting" ? unreachable(true) : new CallError(data.code, message);

/** "connected", "hung", "restarting", "lost" or "stopped". */
export const connectionState = () => state;
export const isConnected = () => state === "connected";

export function onConnectionChange(listener) {
  listeners.push(listener);
}

export function call(method, params = {}) {
  if (isConnected()) return callEvenIfHung(method, params);
  // A hung daemon would carry it out when it wakes, long after the person has given up.
  return Promise.reject(new CallError("unreachable", "Not done: Dinotty does not answer."));
}

export function callEvenIfHung(method, params) {
  return new Promise((resolve, reject) => send(method, params, resolve, reject));
}

/** As `call`, but gives null if the target has closed meanwhile. */
export async function callIfThere(method, params) {
  try {
    return await call(method, params);
  } catch (error) {
    if (error.code === "notFound") return null;
    throw error;
  }
}

/** Returns a function that cancels. After a reconnection, the items start over. */
export function subscribe(method, params, onItem, onEnd = raise) {
  const subscription = { method, params, onItem, onEnd, number: null };
  wanted.add(subscription);
  if (socket) begin(subscription);
  return () => {
    wanted.delete(subscription);
    if (open.get(subscription.number) === subscription) cancel(subscription.number);
  };
}

/** Resolves once `admitted` gives false. That may throw while the daemon is away. */
export async function stayConnected(admitted) {
  let delay = FIRST_RETRY;
  let givingUp = null;
  const enter = (next) => {
    if (next === state) return;
    state = next;
    clearTimeout(givingUp);
    const mayReturn = next === "restarting" || next === "lost";
    if (mayReturn) givingUp = setTimeout(enter, RETURN_TIME, "stopped");
    delay = FIRST_RETRY;
    for (const listener of listeners) listener(next);
  };
  let verdict = true;
  while (verdict !== false) {
    if (verdict) enter(CLOSINGS[await converse(enter)] ?? "lost");
    await new Promise((resolve) => setTimeout(resolve, delay));
    if (state !== "restarting") delay = Math.min(delay * 2, LAST_RETRY);
    verdict = await admitted().catch(() => null);
  }
}

/** Resolves with the close code. */
function converse(enter) {
  const opening = new WebSocket(`ws://${location.host}${keyed("/api/control")}`);
  let heartbeat = null;
  let overdue = null;
  // Any message shows that the daemon is at work.
  const heard = () => {
    clearTimeout(overdue);
    overdue = null;
    enter("connected");
  };
  const check = () => {
    if (overdue || document.hidden) return;
    overdue = setTimeout(enter, ANSWER_TIME, "hung");
    send("daemon.status", {}, ignore, ignore);
  };
  opening.onmessage = (event) => {
    heard();
    receive(JSON.parse(event.data));
  };
  opening.onopen = () => {
    socket = opening;
    heartbeat = setInterval(check, HEARTBEAT);
    wanted.forEach(begin);
    heard();
  };
  return new Promise((resolve) => {
    opening.onclose = ({ code }) => {
      clearInterval(heartbeat);
      clearTimeout(overdue);
      socket = null;
      open.clear();
      answers.forEach(({ reject }) => reject(unreachable(CLOSINGS[code] === "restarting")));
      answers.clear();
      resolve(code);
    };
  });
}

function send(method, params, resolve, reject) {
  if (socket?.readyState !== WebSocket.OPEN) return reject(unreachable(true));
  answers.set(++lastId, { resolve, reject });
  socket.send(JSON.stringify({ jsonrpc: "2.0", id: lastId, method, params }));
}

function receive({ id, result, error, method, params }) {
  if (method === "subscription.item") {
    open.get(params.subscription)?.onItem(params.item);
  } else if (method === "subscription.end") {
    const subscription = open.get(params.subscription);
    open.delete(params.subscription);
    if (subscription) end(subscription, params.error && refusal(params.error));
  } else {
    const { resolve, reject } = answers.get(id);
    answers.delete(id);
    if (error) reject(refusal(error));
    else resolve(result);
  }
}

function begin(subscription) {
  const started = ({ subscription: number }) => {
    subscription.number = number;
    if (wanted.has(subscription)) open.set(number, subscription);
    else cancel(number);
  };
  send(subscription.method, subscription.params, started, (error) => end(subscription, error));
}

function end(subscription, error) {
  if (error?.code !== "unreachable" && wanted.delete(subscription)) subscription.onEnd(error);
}

function cancel(number) {
  open.delete(number);
  send("subscription.cancel", { subscription: number }, ignore, ignore);
}

/** As an unhandled rejection, which main.js shows. */
function raise(error) {
  if (error) Promise.reject(error);
}
