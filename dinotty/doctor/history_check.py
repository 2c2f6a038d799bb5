"""Checks that this Python's SQLite and zstd can record a command and its output."""

from dinotty import __version__
from dinotty.client import Client
from dinotty.doctor.report import Finding
from dinotty.doctor.trial import Trial
from dinotty.errors import DinottyError
from dinotty_platform.environment import own_command

_CURE = (
    "History needs SQLite 3.34 or later with FTS5, the zstandard package, and a home on a local "
    "disk with free space. Commands run without it."
)


def check_history(trial: Trial) -> Finding:
    try:
        with Client(trial.address) as client:
            client.call("settings.update", {"history": {"output": True}})
            pane = client.open_pane(argv=[*own_command(), "--version"])
            pane.wait(exit=True, timeout=trial.timeout())
            page = client.history(text="--version", output=".", pane=pane.id)
    except DinottyError as error:
        return Finding("history", "warning", f"Commands cannot be recorded: {error}.", _CURE)
    if page.notices or __version__ not in str(page.blocks):
        cause = page.notices[0].message if page.notices else "A command was not recorded."
        return Finding("history", "warning", cause, _CURE)
    return Finding("history", "ok", "A command and its output are recorded, and found again.")
