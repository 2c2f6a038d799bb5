// Web addresses in a terminal, and the links that programs make with OSC 8.

import { confirmed } from "../page/dialogs.js";
import { legible } from "../page/wording.js";
import { WebLinksAddon } from "../vendor/addon-web-links.js";

// Milliseconds for which a click may still become a double click, which selects a word.
const DOUBLE_CLICK_TIME = 400;
// An address has no space, quote, angle bracket or brace, and none of the punctuation of CJK text.
const PLAIN = /[^\s"`<>{}|\\^()[\]‘-‟…\u3000-\u303f！（），．：；？｡､]/.source;
// Brackets belong to it only in pairs, and the punctuation of the sentence after it does not.
const ADDRESS = new RegExp(
  `https?://(?:${PLAIN}|\\(${PLAIN}*\\)|\\[${PLAIN}*\\])+(?<![.,:;!?'*])`,
  "i",
);

const open = (address) => window.open(address, "_blank", "noopener,noreferrer");

/** Only http and https count as links, which is also the default of xterm.js for OSC 8. */
export function enableLinks(terminal) {
  const hover = (_, address) => (terminal.element.title = legible(address));
  const leave = () => (terminal.element.title = "");
  let opening = null;
  terminal.element.addEventListener("mousedown", () => clearTimeout(opening), { capture: true });
  // Selecting part of an address is no request to open it.
  const onClick = (action) => (event, address) => {
    if (event.button !== 0 || event.detail !== 1 || terminal.hasSelection()) return;
    opening = setTimeout(action, DOUBLE_CLICK_TIME, address);
  };
  terminal.loadAddon(new WebLinksAddon(onClick(open), { hover, leave, urlRegex: ADDRESS }));
  terminal.options.linkHandler = { activate: onClick(openHidden), hover, leave };
}

/** The text of an OSC 8 link need not be its address. */
async function openHidden(address) {
  const text = "The program's text leads to this address:";
  const quote = legible(new URL(address).href);
  const question = { title: "Open this link?", text, quote, verb: "Open", style: "primary" };
  if (await confirmed(question)) open(address);
}
