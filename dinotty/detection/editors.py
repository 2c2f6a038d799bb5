"""How to leave the editors that commands such as `git commit` open."""

import os
import re
import shutil

_WAYS = {
    r"[nrg]?vim?(\.\w+)?|view|nvi|hx|helix|kak": (
        "To save and leave, press Escape and type :wq and Enter. "
        "To leave without saving, type :q! instead."
    ),
    r"r?nano|pico": (
        "To save and leave, press C-o, Enter and C-x. To leave without saving, press C-x and n."
    ),
    r"emacs\S*|mg": "To save and leave, press C-x C-s C-x C-c. To leave, press C-x C-c.",
    r"micro|edit": "To save and leave, press C-s and C-q. To leave, press C-q.",
}


def how_to_leave(program: str) -> str | None:
    """None unless the program is a known editor."""
    if program == "editor":  # Debian's link to the default one.
        program = os.path.basename(os.path.realpath(shutil.which(program) or program))
    return next((way for name, way in _WAYS.items() if re.fullmatch(name, program)), None)
