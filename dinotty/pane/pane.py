"""A pane: a program on a PTY, the terminal that shows it, and the history of its commands."""

import asyncio
import dataclasses
import re
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache

from dinotty.detection.input_watch import InputWatch, Wanted
from dinotty.detection.prompts import MAX_PROMPT
from dinotty.detection.shell_activity import shell_activity
from dinotty.detection.tty import Tty
from dinotty.errors import Busy, DinottyError, LimitReached
from dinotty.history.blocks import Actor, Block
from dinotty.history.segments import Cursor, History
from dinotty.pane.batch_question import BatchQuestion
from dinotty.pane.checkpoints import Checkpoints
from dinotty.pane.events import Event, Events
from dinotty.pane.flow import Flow
from dinotty.pane.folders import local_folder
from dinotty.pane.machine import contexts, effects, events, step
from dinotty.pane.machine.keys import may_hold
from dinotty.pane.machine.state import Phase, State
from dinotty.pane.paced_enter import PacedEnter
from dinotty.pane.prompt_watch import PromptWatch
from dinotty.pane.recorder import Recorder
from dinotty.pane.replies import Replies
from dinotty.pane.runner import OwnRunner, Runner
from dinotty.pane.scheduler import Scheduler
from dinotty.protocol.events import Kind
from dinotty.protocol.runs import Context
from dinotty.signal import Signal
from dinotty.terminal import Bell, Cwd, Mark, Notice, Reply, StatusChanged, Terminal, Title
from dinotty_platform.holder.held import HeldPty
from dinotty_platform.inspection.jobs import wrapped_process
from dinotty_platform.pty.base import HOST_CONSUMES_REPLIES
from dinotty_platform.shells import shell_type
from dinotty_platform.shells.base import ShellState

# Makes a terminal, given what is to hear its notices.
OpenTerminal = Callable[[Callable[[Notice], None]], Terminal]

_CURSOR_KEY_PREFIX = re.compile(rb"\x1b[\[O](?=[ABCDFH])")


class Pane:
    """Turns what the PTY, the terminal and callers do into events, and carries out the effects."""

    pty: HeldPty
    # Starts a new shell in the place of one that a run has ended, given what that one had.
    restart_shell: Callable[[ShellState | None, str | None], None]

    def __init__(
        self,
        pane_id: str,
        program: str,
        open_terminal: OpenTerminal,
        bus: Events,
        scheduler: Scheduler,
    ) -> None:
        self.id = pane_id
        # The path of its shell or program.
        self.program = program
        # The shell as it was asked for; None for the default one, and for any other program.
        self.requested_shell: str | None = None
        self.label: str | None = None
        # The name of the profile that it was started with.
        self.profile: str | None = None
        self.title = ""
        self.exit_code: int | None = None
        self.state = State(shell_type(program))
        self.own_runner: OwnRunner | None = None
        # `changed`: any step of the state machine. `active`: those, and any output.
        self.changed = Signal()
        self.active = Signal()
        self.terminal = open_terminal(self._on_notice)
        self.tty = Tty(self.terminal)
        self.checkpoints = Checkpoints(self)
        self.flow = Flow(
            self.terminal, lambda: self.pty, scheduler, self.active, self.checkpoints.on_caught_up
        )
        self.history = History(self.terminal)
        self.recorder = Recorder(self.terminal, self.history)
        self.prompts = PromptWatch(self, self.on_output)
        self.input_watch = InputWatch(self.tty, self.prompts)
        self._replies = Replies(self.tty, lambda: self.running, self._write_reply)
        self.enter = PacedEnter(self, self._type)
        # Held by the run whose turn it is. Unlike a Lock, it counts as locked while any run waits.
        self.run_lock = asyncio.Semaphore()
        # They keep the order of input that waits for the first prompt, and for a run to begin.
        self.first_prompt_lock = asyncio.Lock()
        self.run_start_lock = asyncio.Lock()
        # Where the output stood at the latest input or run.
        self.input_cursor = Cursor(0)
        # When keys were last typed, on the monotonic clock.
        self.last_typed = 0.0
        # It was taken over from an earlier daemon, and so knows which runs that one began.
        self.is_adopted = False
        self._bus = bus
        self._batch_question = BatchQuestion(
            self.tty, self.active, self.write, lambda: self.running
        )
        self._timer: asyncio.TimerHandle | None = None
        self._line_was_ended = True
        self._has_found_shell = False
        # It takes no more events, and records no checkpoint.
        self.is_frozen = False
        self._viewers: set[Callable[[bytes], None]] = set()

    @property
    def exited(self) -> bool:
        return self.state.own.phase is Phase.EXITED

    @property
    def cwd(self) -> str | None:
        return self.state.local_cwd if self.exited else local_folder(self.state, self.tty.inspector)

    @property
    def innermost_cwd(self) -> str | None:
        """The folder of the shell that takes the next run, which may be on another machine."""
        shell = next((each for each in reversed(self.state.shells) if each.cwd), None)
        return shell.cwd if shell and shell.prompt and not shell.prompt.is_local else self.cwd

    @property
    def context(self) -> Context:
        """Where the next run goes, as far as is known."""
        return contexts.current(self.state)

    @property
    def running(self) -> Block | None:
        """The innermost command in progress."""
        command = self.state.command
        return self.recorder.commands[command.number].block if command else None

    @property
    def inner_runner(self) -> Runner | None:
        """That of the innermost run in progress, unless that is one for the hooks."""
        command = self.state.command if len(self.state.shells) > 1 else None
        entry = self.recorder.commands.get(command.number) if command else None
        return entry.runner if entry and entry.runner is not self.own_runner else None

    def has_taken_over(self, block: Block) -> bool:
        """Whether the block's command has come to a prompt of its own, as ssh or python does."""
        outer = (shell.running for shell in self.state.shells[:-1])
        return any(each and self.recorder.commands[each.number].block is block for each in outer)

    def input_wanted(self) -> Wanted | None:
        if self._is_keyboard_taken or self._batch_question.is_asked():
            return None
        return self.input_watch.wanted()

    @property
    def _is_keyboard_taken(self) -> bool:
        runner = self.inner_runner
        return runner is not None and runner.owns_keyboard

    def asks_for_secret(self) -> bool:
        return not self.exited and self.input_watch.asks_for_secret()

    def attach(
        self, pty: HeldPty, runner: OwnRunner | None, command: str | None, actor: Actor
    ) -> None:
        """Take on a program that has just started. `command` is given unless it is a shell."""
        self.connect(pty, runner)
        secret = runner.secret if runner else None
        self.dispatch(events.ProgramStarted(pty.pid, secret, command, actor))

    def connect(self, pty: HeldPty, runner: OwnRunner | None) -> None:
        self.pty, self.tty.inspector, self.own_runner = pty, pty.inspector, runner
        self._has_found_shell = False

    def carry_on(self, unseen: bytes) -> None:
        """Go on from the state that an earlier daemon left, with the output since."""
        self.is_adopted = True
        self.pty.attach(self)
        # Whether the shell has ignored a run's keys is unknown, as they may not have been sent.
        self._line_was_ended = True
        self.checkpoints.note_change()
        if check := self.state.idle_check:
            self._set_timer(check.delay)
        self.prompts.look_again()
        self.on_output(unseen)
        self.checkpoints.record()

    def freeze(self) -> None:
        """Take in all output that has been read, and then never act again."""
        self.enter.press_now()
        self.flow.catch_up()
        self.checkpoints.record()
        self.is_frozen = True

    def detach(self) -> None:
        """End whatever is in progress, and take no more commands."""
        self.dispatch(events.ProgramExited(None))
        self._close_runner()

    def dispatch(self, event: events.Event) -> None:
        if self.is_frozen:
            return
        if not self._has_found_shell and isinstance(event, events.MarkSeen | events.PromptSeen):
            self._find_shell()
        earlier = self.state
        self.state, asked = step(earlier, event)
        if self.state is earlier and not asked:
            return
        for effect in asked:
            self._apply(effect, event)
        # That run was recorded just before its keys.
        if not isinstance(event, events.RunStaged):
            self.checkpoints.record()
        self.announce()

    def type(self, data: bytes, actor: Actor) -> None:
        """Give input as from a keyboard. A script's last Enter may follow later: see `enter`."""
        self.enter.press_now()
        if self.exited or not data:
            self.write(data)
        else:
            self.enter.type(data, actor)

    def _type(self, data: bytes, actor: Actor) -> None:
        line, at_prompt, is_hidden = "", False, False
        if self.state.is_unmarked and not self.terminal.alternate:
            is_new_line = not self.state.dialogue.draft.text
            at_prompt = is_new_line and self.prompts.prompt_for_run(patient=False) is not None
            line = self.terminal.cursor_line()[-MAX_PROMPT:]
            is_hidden = self.tty.inspector.hides_input()
        self.recorder.typed_lines.add(data, actor, is_at_prompt=self.state.ready)
        now, self.input_cursor = time.monotonic(), self.history.cursor()
        pause, self.last_typed = now - self.last_typed, now
        wanted = self.input_watch.takes_keys() if may_hold(self.state, actor) else None
        if self._is_keyboard_taken:
            wanted = False
        self.dispatch(events.KeysTyped(data, actor, pause, wanted, line, at_prompt, is_hidden))

    def write(self, data: bytes) -> None:
        """Send bytes to the PTY that are the daemon's own doing."""
        self.checkpoints.before_input()
        try:
            self.pty.write(data)
        except BlockingIOError:
            raise LimitReached(
                "the program is not reading its input, and 8 MiB is waiting"
            ) from None
        except OSError:
            raise Busy("the pane's program has exited") from None
        self.tty.note_input(data)

    def resize(self, cols: int, rows: int) -> None:
        if (cols, rows) != (self.terminal.cols, self.terminal.rows):
            self.terminal.resize(cols, rows)
            # The pane of a program that has exited still follows the layout.
            with suppress(OSError):
                self.pty.resize(cols, rows)
            self.checkpoints.note_change()
            self.checkpoints.record()
            self.active.fire()
            self._bus.changed.fire()

    def show(self, text: str) -> None:
        """Print plain text that the program has written to a pipe, and not to its terminal."""
        self.terminal.insert(text)
        self.tty.last_output = time.monotonic()
        self.active.fire()

    def announce(self) -> None:
        """Wake whatever waits on this pane."""
        self.changed.fire()
        self.active.fire()

    @contextmanager
    def viewed(self, viewer: Callable[[bytes], None]) -> Iterator[None]:
        """Pass the live stream, less what a viewer must not answer, to `viewer`."""
        self._viewers.add(viewer)
        self.terminal.relay = self._relay
        try:
            yield
        finally:
            self._viewers.remove(viewer)
            if not self._viewers:
                self.terminal.relay = None

    def on_output(self, data: bytes) -> None:
        if self.own_runner:
            data = self.own_runner.on_output(data)
        data = self.prompts.on_output(data)
        if runner := self.inner_runner:
            data = runner.on_output(data)
        self.tty.note_output(data)
        self._line_was_ended = self._line_was_ended or b"\n" in data
        self.checkpoints.note_output(len(data))
        self.flow.feed(data)

    def on_exit(self, status: int) -> None:
        code = status if status >= 0 else 128 - status
        if self.exited:
            return
        if self.flow.mask.is_holding:
            self.flow.feed(b"", is_last=True)
        self.dispatch(events.ProgramExited(code, is_killed=status < 0))
        self._close_runner()
        if self.state.own.phase is Phase.EXITED:
            self.exit_code = code
            self.checkpoints.note_change()
            self.checkpoints.record()
            self._publish(Kind.PANE_EXITED, code)

    def _apply(self, effect: effects.Effect, cause: events.Event) -> None:
        match effect:
            case effects.Record(recording):
                self.recorder.record(recording)
                self.checkpoints.note_change()
                if recording is effects.Recording.HANDOVER:
                    self._line_was_ended = False
            case effects.SetTimer(delay):
                self._set_timer(delay)
            case effects.OpenBlock():
                # By now the command may have changed the folder.
                self.recorder.add_typed(effect, self.state.local_cwd or self.cwd, self.own_runner)
            case effects.BeginBlock():
                self.recorder.begin(effect, cause)
            case effects.EndBlock():
                self._publish_end(self.recorder.end(effect))
                self.checkpoints.note_end()
            case effects.ForgetPrompts():
                self.prompts.forget()
            case effects.SendKeys(keys, were_held=False) if isinstance(cause, events.KeysTyped):
                self._send_keys(keys)
            case effects.PublishFolder(path):
                self._publish(Kind.CWD_CHANGED, path, len(path))
            case effects.RestartShell(number, cwd):
                if number is not None:
                    self.recorder.commands[number].block.shell_restarted = True
                self.restart_shell(self.own_runner.final_state() if self.own_runner else None, cwd)
            case _:
                # Nobody waits to hear that these failed, and the exit will be reported.
                with suppress(DinottyError):
                    self._type_unasked(effect)

    def _type_unasked(self, effect: effects.Effect) -> None:
        match effect:
            case effects.SendKeys(keys):
                self._send_keys(self._in_present_mode(keys))
            case effects.RestoreLine(None) if self.own_runner:
                self.own_runner.restore_line()
            case effects.RestoreLine(text) if text:
                self.write(text.encode())
            case effects.WakeShell() if self.own_runner:
                self.own_runner.wake()

    def _send_keys(self, keys: bytes) -> None:
        self.flow.allow_answer()
        is_echoed = self.state.is_unmarked and not self.asks_for_secret()
        self._batch_question.on_keys(keys)
        self.write(keys)
        self._line_was_ended = self._line_was_ended and not self.state.keyboard.ended_with_enter
        if is_echoed:
            self.history.note_input(keys.decode(errors="replace"))
        for runner in filter(None, (self.own_runner, self.inner_runner)):
            runner.on_keys(keys)

    def _find_shell(self) -> None:
        """The shell has shown a first sign of life, so its process exists."""
        self._has_found_shell, state = True, self.state
        if state.is_shell and state.pid == self.pty.pid and not state.has_prompted:
            pid = wrapped_process(state.pid, lambda name: shell_type(name) == state.program)
            self.dispatch(events.ShellFound(pid))

    def _in_present_mode(self, keys: bytes) -> bytes:
        """Arrows, Home and End have two encodings, and a line editor may know only one of them."""
        prefix = self.terminal.encode_keys(["Up"]).removesuffix(b"A")
        return _CURSOR_KEY_PREFIX.sub(prefix, keys)

    def _set_timer(self, delay: float | None) -> None:
        if self._timer:
            self._timer.cancel()
        if delay is not None:
            self._timer = asyncio.get_running_loop().call_later(delay, self._on_timer)

    def _on_timer(self) -> None:
        activity = shell_activity(self.tty, self.state.pid, self.pty.pid)
        silence = time.monotonic() - self.tty.last_output
        self.dispatch(events.TimerFired(activity, silence, self._line_was_ended))

    def _close_runner(self) -> None:
        if self.own_runner:
            self.own_runner.close()

    def _relay(self, data: bytes) -> None:
        for viewer in self._viewers:
            viewer(data)

    def _on_notice(self, notice: Notice) -> None:
        match notice:
            case Mark() if notice.kind == "Q" and self.own_runner:
                self.own_runner.on_question(notice)
                self.checkpoints.note_change()
            case Mark():
                self.dispatch(events.MarkSeen(notice))
                self._bus.changed.fire()
            case Reply(data):
                self._replies.send(data)
            case Title(text) if text != self.title:
                self.title = text
                self.checkpoints.note_change()
                self._publish(Kind.TITLE_CHANGED, text, len(text))
            case Cwd(path, host) if host.lower() in _local_hosts():
                self.dispatch(events.FolderReported(path))
            case Bell():
                self._publish(Kind.BELL)
            case StatusChanged():
                self._publish(Kind.STATUS_CHANGED, self.terminal.program_status)
                self.announce()

    def _write_reply(self, data: bytes) -> None:
        if self.is_frozen:
            return
        self.checkpoints.before_input()
        self.tty.note_reply(data)
        if not HOST_CONSUMES_REPLIES:
            self.dispatch(events.QueryAnswered())
        # A program that asks and never reads must not be answered without bound.
        with suppress(OSError):
            self.pty.write(data)

    def _publish_end(self, block: Block) -> None:
        if self._bus.heard:
            facts = dataclasses.replace(block, prompt=None, output=None)
            self._publish(Kind.BLOCK_FINISHED, facts, len(block.command))

    def _publish(self, kind: Kind, detail: object = None, text_size: int = 0) -> None:
        self._bus.publish(Event(kind, self.id, detail, text_size))


@cache
def _local_hosts() -> frozenset[str]:
    """The names by which a shell on this machine reports its folder. Others come from ssh."""
    name = socket.gethostname().lower()
    return frozenset({"", "localhost", name, name.partition(".")[0]})
