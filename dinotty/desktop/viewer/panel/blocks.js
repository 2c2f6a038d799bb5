// The selected pane's commands, newest first.

import { callIfThere } from "../daemon/connection.js";
import { selectedPane } from "../daemon/workspace.js";
import { byId, setText } from "../page/dom.js";
import { paced } from "../page/pacing.js";
import { paneName } from "../page/wording.js";
import { blockList } from "./block-row.js";

const PAGE_BLOCKS = 50;
// Milliseconds between two readings of the list.
const PAUSE = 150;

export function startBlocks() {
  const show = blockList(byId("blocks"));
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
