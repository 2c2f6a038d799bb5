// Scrolling a terminal with a finger, which xterm.js does not do.

export function enableSwipes(terminal) {
  const { element } = terminal;
  // The finger's height when it last moved the view. With two fingers the page zooms.
  let from = null;
  element.addEventListener("pointerdown", (event) => {
    from = event.pointerType === "touch" && event.isPrimary ? event.clientY : null;
  });
  element.addEventListener("pointermove", (event) => {
    if (from === null || event.pointerType !== "touch") return;
    // The row under the finger is replaced as the view moves.
    element.setPointerCapture(event.pointerId);
    const rowHeight = element.clientHeight / terminal.rows;
    const rows = Math.trunc((from - event.clientY) / rowHeight);
    from -= rows * rowHeight;
    if (terminal.buffer.active.type === "normal") terminal.scrollLines(rows);
    else turnWheel(element, rows, event);
  });
}

/** A full-screen program scrolls by itself. xterm.js tells it of the wheel as it has asked. */
function turnWheel(element, rows, { clientX, clientY }) {
  const notch = { deltaY: Math.sign(rows), deltaMode: WheelEvent.DOM_DELTA_LINE, clientX, clientY };
  for (let count = Math.abs(rows); count > 0; count--) {
    element.dispatchEvent(new WheelEvent("wheel", notch));
  }
}
