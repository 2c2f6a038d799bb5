"""`run`: a command in a pane's shell, behaving as nearly as it can like one of the caller's own."""

from __future__ import annotations

from dinotty.cli import output, own_pane, statuses
from dinotty.cli.deadline import Deadline
from dinotty.cli.invocation import Invocation, read_standard_input
from dinotty.cli.live_output import LiveOutput
from dinotty.errors import Forbidden, InvalidRequest
from dinotty_platform import shell_words
from dinotty_platform.console.interrupts import on_interrupt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Milliseconds that a person may wait for a busy pane before being told why.
_SILENT_WAIT = 1000
# Seconds of silence after which a person is told if the command is waiting for input.
_SILENT_COMMAND = 1.0
_WILDCARDS = frozenset("*?[")
# The options with which nothing is printed until the call returns.
_WHOLE_OUTCOME = (
    "--json",
    "--max-output",
    "--return-on-input",
    "--until",
    "--interrupt-on-timeout",
)


def run(cli: Invocation) -> int:
    words, targets, deadline = _words(cli), cli["--pane"], Deadline(cli["--timeout"])
    is_whole = any(cli[option] for option in _WHOLE_OUTCOME)
    if len(targets) > 1 or not _WILDCARDS.isdisjoint("".join(targets)):
        from dinotty.cli.pane_patterns import named_panes
        from dinotty.cli.verbs.run_many import run_many

        requests = [
            (pane, _request(cli, pane["pane"], words)) for pane in named_panes(cli, targets)
        ]
        return run_many(cli, requests, deadline, is_whole=is_whole or bool(cli["--pipes"]))
    request = _request(cli, cli.pane, words)
    own_pane.refuse_to_wait_on_itself(cli)
    if output.is_terminal(output.STDERR):
        _note_if_busy(cli, deadline)
        if cli["--secret"]:
            from dinotty.cli.verbs.secrets import note_if_missing

            note_if_missing(cli, cli["--secret"])
    if is_whole:
        from dinotty.cli.verbs.run_whole import run_whole

        return run_whole(cli, request, deadline)
    return (_PipedRun if cli["--pipes"] else _StreamedRun)(cli, request, deadline).follow()


def _words(cli: Invocation) -> list[str]:
    words: list[str] = cli["CMD"]
    return [read_standard_input().replace("\r\n", "\n")] if words == ["-"] else words


def _request(cli: Invocation, pane: str | None, words: list[str]) -> dict[str, Any]:
    return {
        "pane": pane,
        "command": _command(cli, pane, words),
        "cwd": cli.path(cli["--cwd"]),
        "env": dict(cli["--env"]),
        "secrets": cli["--secret"],
    }


def _command(cli: Invocation, pane: str | None, words: list[str]) -> str:
    if len(words) == 1 or all(map(shell_words.is_plain, words)):
        return " ".join(words)
    try:
        return shell_words.join(words, cli.call("pane.get", pane=pane)["shellType"])
    except ValueError as error:
        raise InvalidRequest(str(error)) from None


def _note_if_busy(cli: Invocation, deadline: Deadline) -> None:
    patience = min(_SILENT_WAIT, deadline.next_call // 2 + 1)
    try:
        waited = cli.call("pane.wait", pane=cli.pane, prompt=True, timeout=patience)
    except Forbidden:
        return
    if waited["reason"] == "timeout":
        output.note("The pane is busy. The command waits its turn; Ctrl+C withdraws it.")


class _StreamedRun:
    """Until the command has begun, Ctrl+C or the deadline withdraws it, and it never runs."""

    def __init__(self, cli: Invocation, request: dict[str, Any], deadline: Deadline) -> None:
        self._connection = cli.connection
        self._deadline = deadline
        self._interrupted = False
        self._tells_of_questions = output.is_terminal(output.STDERR)
        # Where it can, the daemon keeps the time, since it can then name what was in the way.
        patience = deadline.next_call if deadline.fits_one_call else None
        self._items = self._connection.subscribe(
            "pane.stream",
            {**request, "timeout": patience},
            timeout=None if patience else deadline.remaining,
        )
        self._block: str = next(self._items)["block"]

    def follow(self) -> int:
        on_interrupt(self._interrupt)
        try:
            last = self._print_output()
        except output.ReaderGone:
            # As in any pipeline, the writer stops when the reader does.
            self._items.close()
            self._connection.call("block.interrupt", {"block": self._block})
            return statuses.CUT_SHORT
        except (TimeoutError, KeyboardInterrupt):
            output.note(f"The command carries on: dinotty wait {output.short(self._block)}")
            raise
        block = last["finished"]
        statuses.note_surprises(last)
        if block["state"] == "running":
            output.note("The program is at a prompt of its own, where the pane's next runs go.")
        if block["exitCode"] is None and self._interrupted:
            return statuses.INTERRUPTED
        return statuses.of_command(block["exitCode"])

    def _print_output(self) -> dict[str, Any]:
        """Returns the last item."""
        live = LiveOutput()
        try:
            while not (item := self._next_item(live))["finished"]:
                if item["lost"]:
                    live.flush()
                    output.note("Some output is missing here: the daemon no longer holds it.")
                live.revise(item["erase"], item["text"])
                if self._deadline.passed:
                    raise TimeoutError
        finally:
            live.flush()
        return dict(item)

    def _next_item(self, live: LiveOutput) -> Any:
        """A person would otherwise stare at a pager's silence, or type a password to nobody."""
        while self._tells_of_questions and not self._deadline.passed:
            try:
                return self._items.next(min(_SILENT_COMMAND, self._deadline.next_call / 1000))
            except TimeoutError:
                self._note_question(live)
        return self._items.next(self._deadline.remaining)

    def _note_question(self, live: LiveOutput) -> None:
        from dinotty.cli.outcomes import how_to_answer

        look = {"block": self._block, "returnOnInput": True, "timeout": 1, "maxOutput": 0}
        try:
            outcome = self._connection.call("block.wait", look)
        except Forbidden:
            self._tells_of_questions = False
            return
        if outcome["method"] == "waiting_input":
            self._tells_of_questions = False
            live.note(how_to_answer(outcome["input"], outcome["pane"]))

    def _interrupt(self) -> None:
        """Ctrl+C goes to the command. A second one does too, and leaves the command to itself."""
        self._connection.notify("block.interrupt", {"block": self._block})
        if self._interrupted:
            raise KeyboardInterrupt
        self._interrupted = True


class _PipedRun(_StreamedRun):
    """A plain filter: bytes go both ways as they are, and as they come."""

    def __init__(self, cli: Invocation, request: dict[str, Any], deadline: Deadline) -> None:
        from dinotty.cli.verbs.run_piped import pass_input_on

        has_input = cli["CMD"] != ["-"]
        super().__init__(cli, {**request, "encoding": "base64", "stdinOpen": has_input}, deadline)
        if has_input:
            pass_input_on(cli.endpoint, self._block)

    def _print_output(self) -> dict[str, Any]:
        from dinotty.cli.verbs.run_piped import write_piece

        while not (item := self._items.next(self._deadline.remaining))["finished"]:
            write_piece(item)
            if self._deadline.passed:
                raise TimeoutError
        return dict(item)
