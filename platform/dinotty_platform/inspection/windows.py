"""Inspection on Windows, where ConPTY shows neither a foreground job nor the console's modes."""

import time

import psutil

from dinotty_platform.inspection.base import UNKNOWN, Program, Reader, Unknown
from dinotty_platform.inspection.evidence import Evidence, is_relay, never_reads
from dinotty_platform.inspection.process_table import CONSOLE_HOSTS, ProcessTableInspector, describe
from dinotty_platform.inspection.scans import descendants

# Seconds over which processor time is measured, as Windows counts it in ticks of 16 ms.
SAMPLE_TIME = 0.1
# A program that uses this much of a processor is at work, and not waiting for an answer.
BUSY_SHARE = 0.25
# wsl.exe starts these beside itself (doc/docs/technical-documentation in microsoft/WSL).
_HOSTS = CONSOLE_HOSTS | {"wslhost", "wslrelay"}


class WindowsInspector(ProcessTableInspector):
    def __init__(self, pid: int) -> None:
        super().__init__(pid)
        # The last sample: whose it is, when it was taken, and the processor time until then.
        self._sample = (0, 0.0, 0.0)
        self._was_busy = False

    def foreground(self) -> Program | None:
        """The youngest process that the pane's program has started, or else that program."""
        programs = filter(None, map(describe, reversed([self._pid, *descendants(self._pid)])))
        return next((each for each in programs if each.name.lower() not in _HOSTS), None)

    def reader(self) -> Reader | Unknown | None:
        """Only a relay is known to read, because it always does."""
        program = self.foreground()
        if program and is_relay(program):
            return Reader(program, "keys", Evidence.RELAY)
        # A shell's line editor takes keys while the shell is busy with its prompt.
        if program is None or program.pid == self._pid:
            return UNKNOWN
        return None if never_reads(program) or self._is_busy(program.pid) else UNKNOWN

    def hides_input(self) -> bool:
        return False

    def _is_busy(self, pid: int) -> bool:
        sampled, then, used_then = self._sample
        now = time.monotonic()
        if sampled != pid or now - then >= SAMPLE_TIME:
            try:
                used = sum(psutil.Process(pid).cpu_times()[:2])
            except (psutil.Error, OSError):
                return False
            # What it did long ago says nothing of now.
            is_recent = sampled == pid and now - then < 5 * SAMPLE_TIME
            self._was_busy = is_recent and used - used_then >= BUSY_SHARE * (now - then)
            self._sample = (pid, now, used)
        return self._was_busy
