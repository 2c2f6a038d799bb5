"""Hands the user's terminal over to a pane, and takes it back.

raw_mode(on_resize, on_hangup)  A context in which keys and output pass untouched. `on_resize`
                                may be called, and `on_hangup` is if the process is told to end.
read_keys()                     Blocks for what was typed. Returns "" once the terminal is gone.
interpret_escapes()             Makes standard output understand escape sequences.
"""

import sys

if sys.platform == "win32":
    from dinotty_platform.console.raw_windows import interpret_escapes, raw_mode, read_keys
else:
    from dinotty_platform.console.raw_posix import interpret_escapes, raw_mode, read_keys

__all__ = ["interpret_escapes", "raw_mode", "read_keys"]
