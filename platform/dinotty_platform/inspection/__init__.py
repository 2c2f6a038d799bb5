"""Looks at the processes on a terminal, in the way that this system allows.

No function raises when a process vanishes or the PTY is closed. Where `EXACT` is false, None from
`reading` means "unknown" and not "nothing reads".
"""

import sys

from dinotty_platform.inspection.base import InputKind, Program, Reading
from dinotty_platform.inspection.evidence import Evidence

if sys.platform == "win32":
    from dinotty_platform.inspection.windows import (
        EXACT,
        foreground,
        hides_input,
        read_size,
        reading,
        working_folder,
    )
else:
    from dinotty_platform.inspection.line_discipline import hides_input

    if sys.platform == "linux":
        from dinotty_platform.inspection.linux import (
            EXACT,
            foreground,
            read_size,
            reading,
            working_folder,
        )
    else:
        from dinotty_platform.inspection.macos import (
            EXACT,
            foreground,
            read_size,
            reading,
            working_folder,
        )

__all__ = [
    "EXACT",
    "Evidence",
    "InputKind",
    "Program",
    "Reading",
    "foreground",
    "hides_input",
    "read_size",
    "reading",
    "working_folder",
]
