// Makes xterm.js give each character as many cells as the daemon does.

const CODE_POINTS = 0x110000;
const EMOJI_SELECTOR = 0xfe0f;
// xterm.js packs a character's properties as: the provider's own bits, two for the width of its
// cell, and one that says "joins the character before".
const JOINS = 0b0001;
const WIDTH = 0b0110;
const WIDE = 0b0100;
const WIDENS = 0b1000;

// A flag, or an emoji with a skin tone or joiners: several characters that a font draws as one.
const SEQUENCE = /\p{RI}{2}|\p{ExtPict}(?:\p{EMod}|\ufe0f|\u200d\p{ExtPict})+/gu;

const widths = new Uint8Array(CODE_POINTS).fill(1);
let narrowEmoji = new Set();

export async function loadWidths() {
  const load = async (name) => (await fetch(`/viewer/${name}`)).json();
  const [runs, emoji] = await Promise.all([load("widths"), load("emoji")]);
  for (const [first, last, width] of runs) widths.fill(width, first, last + 1);
  narrowEmoji = new Set(emoji);
}

export function useDaemonWidths(terminal) {
  const wcwidth = (point) => widths[point];
  terminal.unicode.register({ version: "daemon", wcwidth, charProperties });
  terminal.unicode.activeVersion = "daemon";
}

/** Shells count a sequence's characters one by one. Its picture is padded to all their cells. */
export function padEmojiSequences(terminal) {
  terminal.registerCharacterJoiner((text) =>
    [...text.matchAll(SEQUENCE)].map((match) => [match.index, match.index + match[0].length]),
  );
}

function charProperties(point, preceding) {
  if (point === EMOJI_SELECTOR && preceding & WIDENS) return WIDE | JOINS;
  if (widths[point] === 0 && preceding & WIDTH) return (preceding & WIDTH) | JOINS;
  return (widths[point] << 1) | (narrowEmoji.has(point) ? WIDENS : 0);
}
