// The selected pane's commands: how each ended, how long it took, who ran it and what it wrote.

import { callIfThere, isConnected } from "../daemon/connection.js";
import { selectedPane } from "../daemon/workspace.js";
import { toast } from "../page/dialogs.js";
import { byId, element, icon, keyedList, setIcon, setText } from "../page/dom.js";
import { paced } from "../page/pacing.js";
import { duration, legible, moment, paneName } from "../page/wording.js";
import { createOutput } from "./block-output.js";

const PAGE_BLOCKS = 50;
// Milliseconds: between two readings of the list, and between the ticks of a running command.
const PAUSE = 150;
const TICK = 1000;

const inProgress = (block) => block.state === "pending" || block.state === "running";

export function startBlocks() {
  const show = keyedList(byId("blocks"), (block) => block.id, createBlock);
  let shownPane = null;
  let wanted = PAGE_BLOCKS;
  const refresh = paced(async () => {
    const pane = selectedPane();
    if (pane?.pane !== shownPane) wanted = PAGE_BLOCKS;
    shownPane = pane?.pane;
    // One more than is shown tells whether there are older ones.
    const limit = wanted + 1;
    const list = pane && (await callIfThere("block.list", { pane: pane.pane, limit }));
    const blocks = list?.blocks ?? [];
    show(blocks.slice(0, limit - 1));
    setText(byId("blocks-pane"), pane ? paneName(pane) : "");
    byId("no-blocks").hidden = blocks.length > 0;
    byId("older-blocks").hidden = blocks.length < limit;
  }, PAUSE);
  byId("older-blocks").onclick = () => {
    wanted += PAGE_BLOCKS;
    refresh();
  };
  return refresh;
}

function outcome(block) {
  if (inProgress(block)) return { tone: "busy", icon: "spinner", text: "running" };
  const { exitCode } = block;
  if (exitCode === 0) return { tone: "good", icon: "check", text: "exit 0" };
  if (exitCode !== null) return { tone: "bad", icon: "close", text: `exit ${exitCode}` };
  const text = block.state === "superseded" ? "superseded" : "status unknown";
  return { tone: "plain", icon: "minus", text };
}

function createBlock(block) {
  const symbol = icon("spinner");
  const command = element("code", { class: "command" });
  const status = element("span", { class: "state" });
  const took = element("span", { class: "duration" });
  const byPerson = block.actorKind === "person";
  const actor = element(
    "span",
    { class: "actor", title: "Who ran it" },
    icon(byPerson ? "person" : "key"),
    element("span", {}, byPerson ? "You" : legible(block.actor)),
  );
  const started = element("time", { datetime: block.startedAt }, moment(block.startedAt));
  const facts = element("span", { class: "facts" }, status, took, actor, started);
  const output = createOutput(block.id);
  const readOutput = () => details.open && output.read();
  const summary = element("summary", {}, symbol, command, facts);
  const details = element("details", { ontoggle: readOutput }, summary, ...output.elements);
  const interrupt = element("button", { class: "small" }, "Interrupt");
  interrupt.onclick = async () => {
    const result = await callIfThere("block.interrupt", { block: block.id });
    if (result?.ended === false) toast("The command got Ctrl+C, but is still running.", "waiting");
  };
  const row = element("li", {}, details, interrupt);
  let ticker = null;

  function tick() {
    if (!isConnected()) return;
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
      if (inProgress(block)) ticker ??= setInterval(tick, TICK);
      else clearInterval(ticker);
      if (justEnded) readOutput();
    },
  };
}
