"""What a pane's shells are doing, as far as their processes and the screen show."""

from contextlib import suppress
from enum import Enum, auto

import psutil

from dinotty.detection import prompts
from dinotty.detection.tty import Tty
from dinotty_platform.inspection import UNKNOWN, Evidence, Inspector
from dinotty_platform.inspection.evidence import INDIRECT
from dinotty_platform.inspection.process_table import describe
from dinotty_platform.shells.typed import dialect_of


class ShellActivity(Enum):
    EDITING = auto()  # It reads single keys, and the screen shows no question.
    READING = auto()  # It reads in some other way.
    WORKING = auto()
    YIELDING = auto()  # Another program has the terminal.
    UNSEEN = auto()  # The terminal has output to catch up on.
    UNKNOWN = auto()  # The system cannot tell.


def shell_activity(tty: Tty, pid: int, started_pid: int) -> ShellActivity:
    """`started_pid` is that of the pane's program, which may wrap the shell."""
    if tty.terminal.busy:
        return ShellActivity.UNSEEN
    reader = tty.inspector.reader()
    if reader is None:
        program = tty.inspector.foreground()
        return ShellActivity.YIELDING if program and program.pid != pid else ShellActivity.WORKING
    if reader is UNKNOWN:
        # Here the foreground program is a guess, which a background job can spoil.
        program = tty.inspector.foreground() if tty.terminal.alternate else None
        return ShellActivity.YIELDING if program and program.pid != pid else ShellActivity.UNKNOWN
    # Such as `docker exec`, which reads the keyboard whatever the shell behind it does.
    if reader.evidence == Evidence.RELAY and reader.program.pid == started_pid:
        return ShellActivity.UNKNOWN
    if reader.program.pid != pid:
        return ShellActivity.YIELDING
    if reader.evidence in INDIRECT:
        return ShellActivity.UNKNOWN
    is_asking = prompts.asks(tty.terminal.cursor_line()[-prompts.MAX_PROMPT :])
    is_editing = reader.kind == "keys" and not is_asking
    return ShellActivity.EDITING if is_editing else ShellActivity.READING


def may_be_starting_program(inspector: Inspector) -> bool:
    """Whether a shell is running, and not asleep, in the foreground job or as that job's parent."""
    job, parent = inspector.job(), []
    # bash's child takes the terminal, and then sleeps until its parent lets it go on.
    with suppress(IndexError, psutil.Error):
        parent = [psutil.Process(job[0]).ppid()]
    running = filter(None, map(describe, filter(inspector.is_running, parent + job)))
    # A script has its own name, and its shell as the first argument.
    is_seen = any(dialect_of(each.name) or dialect_of(each.argv[0]) for each in running)
    # A process that was forked during the look has not been looked at.
    return is_seen or inspector.job() != job
