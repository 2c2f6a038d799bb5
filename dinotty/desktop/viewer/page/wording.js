// How the daemon's values are put to a person.

// These would hide or reorder the text around them, and so disguise a command.
const DISGUISING = /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;
// A command can be 1 MiB long, which a browser takes seconds to lay out.
const MAX_SHOWN = 4000;

const WANTS = {
  secret: { tone: "waiting", icon: "lock", text: "Waiting for a secret" },
  line: { tone: "waiting", icon: "keyboard", text: "Waiting for input" },
  // An editor or a pager reads keys all the time, which is no call for attention.
  keys: { tone: "busy", icon: "keyboard", text: "Waiting for a key" },
};
const PROGRAM_STATES = {
  idle: { tone: "plain", icon: "terminal", text: "Idle" },
  working: { tone: "busy", icon: "spinner", text: "Working" },
  done: { tone: "good", icon: "check", text: "Done" },
  blocked: { tone: "waiting", icon: "keyboard", text: "Blocked" },
  error: { tone: "bad", icon: "alert", text: "Error" },
};
// From the tone that most needs a person's eye to the one that least does.
const URGENCY = ["waiting", "bad", "busy", "good", "plain"];

/** Text from a program or a token's holder, cut short and with its invisible controls spelt out. */
export function legible(text) {
  const cut = text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
  return cut.replace(DISGUISING, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function paneName(pane) {
  return legible(pane.label || pane.title || pane.shellType);
}

export function folderName({ cwd }) {
  return cwd ? legible(cwd.split(/[\\/]/).findLast(Boolean) ?? cwd) : "";
}

/** A tab that nobody has named is told apart by its command, or else by its shell and folder. */
export function tabName(tab) {
  const pane = tab.panes.find((each) => each.pane === tab.activePane);
  const name = tab.title || pane.label || pane.running?.trim().split("\n")[0] || pane.title;
  return name ? legible(name) : [pane.shellType, folderName(pane)].filter(Boolean).join(" · ");
}

/** What a pane is doing: a tone, an icon, a few words (none at rest) and perhaps a detail. */
export function paneState({ status, exitCode, input, programStatus, running }) {
  const state = (kind, detail = "") => ({ ...kind, detail: legible(detail.trim()) });
  if (status === "detached") {
    const text = exitCode === null ? "Exited" : `Exited with ${exitCode}`;
    return state({ tone: exitCode ? "bad" : "plain", icon: "power", text });
  }
  if (input && input.kind !== "keys") return state(WANTS[input.kind], input.prompt);
  if (programStatus) return state(PROGRAM_STATES[programStatus.state], programStatus.message);
  if (input) return state(WANTS.keys, running);
  if (running !== null) return state({ tone: "busy", icon: "spinner", text: "Running" }, running);
  return state({ tone: "plain", icon: "terminal", text: "" });
}

/** The tab's pane that most needs a person's eye. Of equals, it is the active one. */
export function mostUrgent({ panes, activePane }) {
  const rank = (pane) =>
    pane.input?.kind === "secret" ? -1 : URGENCY.indexOf(paneState(pane).tone);
  const isActive = (pane) => Number(pane.pane === activePane);
  return panes.toSorted((a, b) => rank(a) - rank(b) || isActive(b) - isActive(a))[0];
}

/** That of its most urgent pane. A failed last command counts for more than a running one. */
export function tabState(tab) {
  const state = paneState(mostUrgent(tab));
  const failed = tab.panes.find((pane) => pane.lastExitCode && pane.running === null);
  if (!failed || state.tone === "waiting" || state.tone === "bad") return state;
  return { tone: "bad", icon: "alert", text: `Last command failed with ${failed.lastExitCode}` };
}

/** Enough of an id to tell namesakes apart. */
export const shortId = (id) => id.slice(-4);

export function storagePlace({ storedIn }) {
  return storedIn === "file" ? "In a file" : "In the keyring";
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function duration(milliseconds) {
  if (milliseconds < 1000) return `${milliseconds} ms`;
  if (milliseconds < 10_000) return `${(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.floor(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes < 1) return `${seconds} s`;
  if (minutes < 60) return `${minutes} min ${seconds % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** The time of day, and the date too unless it is today's. */
export function moment(timestamp) {
  const date = new Date(timestamp);
  const today = date.toDateString() === new Date().toDateString();
  if (today) return date.toLocaleString([], { timeStyle: "medium" });
  return date.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
