"""Copies files, or else its input, to its output. Runs name it as the pager on Windows.

Windows's own `more` waits for a key, `findstr` cuts long lines, and `type` reads no input.
"""

import os
import sys

_PIECE = 64 * 1024


def main(paths: list[str]) -> None:
    # Python's own streams would take the bytes for UTF-8, where a console has its code page.
    flags = os.O_RDONLY | getattr(os, "O_BINARY", 0)
    for source in [os.open(path, flags) for path in paths] or [0]:
        while data := os.read(source, _PIECE):
            while data:
                data = data[os.write(1, data) :]


if __name__ == "__main__":
    main(sys.argv[1:])
