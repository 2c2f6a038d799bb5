// A command in a list: how it ended, how long it took, who ran it and what it wrote.

import { tokenName } from "../daemon/access.js";
import { callIfThere, isConnected } from "../daemon/connection.js";
import { findPane, placeName } from "../daemon/workspace.js";
import { toast } from "../page/dialogs.js";
import { element, icon, keyedList, setIcon, setText } from "../page/dom.js";
import { duration, legible, moment, paneState } from "../page/wording.js";
import { goToQuestion } from "../stage/actions.js";
import { createOutput } from "./block-output.js";

// Milliseconds between the ticks of a running command.
const TICK = 1000;
// The callers that have all the person's rights, by the daemon's names for them.
const OPERATORS = {
  owner: { name: "Command line", who: "owner: a program of yours, such as the dinotty command" },
  operator: { name: "Global token", who: "operator: a program that has the global token" },
};

export const inProgress = (block) => block.state === "pending" || block.state === "running";

/** A function that shows blocks. With `ofAllPanes`, each also says where it ran. */
export function blockList(parent, ofAllPanes = false) {
  return keyedList(parent, (block) => block.id, (block) => createBlock(block, ofAllPanes));
}

function outcome(block) {
  if (inProgress(block)) {
    const pane = findPane(block.pane);
    const asks = pane && paneState(pane).tone === "waiting";
    return asks ? paneState(pane) : { tone: "busy", icon: "spinner", text: "running" };
  }
  const { exitCode, programExitCode } = block;
  // PowerShell has a verdict of its own, which can differ from its last program's.
  const text = `exit ${exitCode}${programExitCode ? `, last program ${programExitCode}` : ""}`;
  if (exitCode) return { tone: "bad", icon: "close", text };
  if (programExitCode) return { tone: "waiting", icon: "alert", text };
  if (exitCode === 0) return { tone: "good", icon: "check", text };
  const why = block.state === "superseded" ? "superseded" : "no exit code";
  return { tone: "plain", icon: "minus", text: why };
}

function describeActor({ actor, actorKind, token }) {
  if (actorKind === "person") return { icon: "person", name: "You", who: "You typed it" };
  const operator = actorKind === "operator" && OPERATORS[actor];
  if (operator) return { icon: "terminal", ...operator };
  const name = tokenName({ id: token, name: actor });
  return { icon: "key", name, who: `The token ${name}` };
}

function describePlace({ pane, paneLabel }) {
  const open = findPane(pane);
  if (open) return `in ${placeName(open)}`;
  return paneLabel ? `in ${legible(paneLabel)}, now closed` : "in a closed pane";
}

function createBlock(block, namesPane) {
  const symbol = icon("spinner");
  const command = element("code", { class: "command" });
  const status = element("span", { class: "state" });
  const took = element("span", { class: "duration" });
  const by = describeActor(block);
  const actor = element("span", { class: "actor", title: by.who });
  actor.append(icon(by.icon), element("span", {}, by.name));
  const started = element("time", { datetime: block.startedAt }, moment(block.startedAt));
  const place = element("span", { class: "name" });
  const line = (...facts) => element("span", { class: "facts" }, ...facts);
  const facts = namesPane
    ? [line(status, took, started), line(place, actor)]
    : [line(status, took, actor, started)];
  const output = createOutput(block.id);
  const readOutput = () => details.open && output.read();
  const summary = element("summary", {}, symbol, command, ...facts);
  const details = element("details", { ontoggle: readOutput }, summary, ...output.elements);
  const interrupt = element("button", { class: "small" }, "Interrupt");
  interrupt.onclick = async () => {
    const result = await callIfThere("block.interrupt", { block: block.id });
    if (result?.ended === false) toast("The command got Ctrl+C, but is still running.", "waiting");
  };
  const answer = element("button", { class: "small primary answer" }, "Answer");
  answer.onclick = () => goToQuestion(block.pane);
  const row = element("li", {}, details, element("span", { class: "pager" }, answer, interrupt));
  let ticker = null;

  function tick() {
    if (!isConnected() || !row.checkVisibility()) return;
    setText(took, duration(Date.now() - Date.parse(block.startedAt)));
    readOutput();
  }

  return {
    element: row,
    dispose: () => clearInterval(ticker),
    update(latest) {
      const justEnded = inProgress(block) && !inProgress(latest);
      block = latest;
      const { tone, icon: name, text } = outcome(block);
      row.dataset.tone = tone;
      setIcon(symbol, name);
      setText(command, legible(block.command));
      setText(status, text);
      setText(took, duration(block.durationMs));
      interrupt.hidden = !inProgress(block);
      answer.hidden = !(namesPane && inProgress(block) && tone === "waiting");
      setText(place, describePlace(block));
      if (block.endedAt) row.dataset.end = block.endedAt;
      if (inProgress(block)) ticker ??= setInterval(tick, TICK);
      else clearInterval(ticker);
      if (justEnded) readOutput();
    },
  };
}
