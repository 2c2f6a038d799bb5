"""What each check is given: a daemon that was started for the checks, a folder and a deadline."""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

# Seconds for an answer that should come at once.
STEP_TIME = 15


@dataclass
class Trial:
    # The daemon's control address, for `Client`. Checks share it, and run side by side.
    address: str
    # The daemon's own home, and the user's, which a check may read and must not change.
    home: Path
    users_home: Path
    # On the monotonic clock.
    deadline: float

    def new_folder(self) -> Path:
        """It is removed when the checks have ended."""
        return Path(tempfile.mkdtemp(dir=self.home.parent))

    def timeout(self, seconds: float = STEP_TIME) -> int:
        """These seconds in milliseconds, or less if the deadline is nearer."""
        return max(int(min(seconds, self.deadline - time.monotonic()) * 1000), 1)
