"""Prints a running command's output, whose end the command may yet redraw."""

import os

from dinotty.cli import output

# Characters at the end that are kept in mind. The daemon revises fewer than these.
_REVISABLE = 64 * 1024


class LiveOutput:
    """A terminal gets each revision at once. A pipe cannot take text back, so it gets whole lines.

    A line that is redrawn after it went into a pipe is written again.
    """

    def __init__(self, label: str = "") -> None:
        """With a label, lines come whole as in a pipe, and each begins with it."""
        self._label = label
        self._to_terminal = not label and output.is_terminal()
        self._tail = ""
        # How much of the tail has been printed.
        self._printed = 0

    def revise(self, erase: int, text: str) -> None:
        """Take `erase` characters off the end, then add `text`."""
        kept = max(len(self._tail) - erase, 0)
        if kept < self._printed:
            self._take_back(self._tail.rfind("\n", 0, kept) + 1)
        self._tail = tail = self._tail[:kept] + text
        settled = max(len(tail) - _REVISABLE, 0)
        self._print_up_to(len(tail) if self._to_terminal else max(tail.rfind("\n") + 1, settled))
        self._tail = tail[settled:]
        self._printed -= settled

    def note(self, text: str) -> None:
        """Tell the user something, above the line that is being written."""
        if self._to_terminal:
            self._take_back(self._tail.rfind("\n") + 1)
        output.note(text)
        self.revise(0, "")

    def flush(self) -> None:
        self._print_up_to(len(self._tail))

    def _print_up_to(self, end: int) -> None:
        if end > self._printed:
            start, self._printed = self._printed, end
            text = self._tail[start:end]
            output.write(labelled(text, self._label) if self._label else text)

    def _take_back(self, line_start: int) -> None:
        if self._to_terminal:
            output.write(_rub_out(self._tail[line_start : self._printed]))
        self._printed = line_start


def labelled(text: str, label: str) -> str:
    """Each line with the label before it, and a line end after it."""
    lines = text.removesuffix("\n").split("\n") if text else []
    return "".join(f"{label}{line}\n" for line in lines)


def _rub_out(shown: str) -> str:
    """Escapes that erase this text, which starts a line and ends at the cursor."""
    from wcwidth import wcswidth

    from dinotty_platform.console.raw import interpret_escapes

    interpret_escapes()
    width = os.get_terminal_size(output.STDOUT).columns or 80
    # A line that just fills its last row does not begin another.
    rows = sum(1 + max(wcswidth(line.expandtabs()) - 1, 0) // width for line in shown.split("\n"))
    return "\r" + "\x1b[A" * (rows - 1) + "\x1b[J"
