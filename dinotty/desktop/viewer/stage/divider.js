// The handle between two parts of a split, moved by dragging or with the arrow keys.

import { callIfThere } from "../daemon/connection.js";
import { element, setBox } from "../page/dom.js";
import { axisOf } from "./geometry.js";

const KEY_STEP = 0.05;
// Neither part can be made too small to grab again.
const LEAST_SHARE = 0.1;
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

const bounded = (ratio) => Math.min(Math.max(ratio, LEAST_SHARE), 1 - LEAST_SHARE);

export function createDivider() {
  const handle = element("div", { class: "divider", role: "separator", tabindex: 0 });
  let shown;

  const sideBySide = () => axisOf(shown.split).start === "left";
  const moveTo = (ratio) =>
    callIfThere("tab.moveSplit", { tab: shown.tab, split: shown.split.index, ratio });

  handle.ondblclick = () => moveTo(0.5);
  handle.onkeydown = (event) => {
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    moveTo(bounded(shown.split.ratio + STEPS[event.key] * KEY_STEP));
  };
  // Only the handle follows the pointer. The programs are resized once, when it is let go.
  handle.onpointerdown = (down) => {
    const from = shown.split.ratio;
    let ratio = from;
    handle.setPointerCapture(down.pointerId);
    handle.onpointermove = (move) => {
      const distance = sideBySide() ? move.clientX - down.clientX : move.clientY - down.clientY;
      ratio = bounded(from + distance / shown.span);
      handle.style.translate = `${sideBySide() ? "" : "0 "}${(ratio - from) * shown.span}px`;
    };
    handle.onlostpointercapture = () => {
      handle.onpointermove = null;
      handle.style.translate = "";
      if (ratio !== from) moveTo(ratio);
    };
  };

  return {
    element: handle,
    update(divider) {
      shown = divider;
      setBox(handle, divider.box);
      handle.ariaLabel = `Divider ${divider.split.index + 1}`;
      handle.ariaOrientation = sideBySide() ? "vertical" : "horizontal";
      handle.ariaValueNow = (divider.split.ratio * 100).toFixed();
    },
  };
}
