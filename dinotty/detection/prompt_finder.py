"""Decides whether a program that prints no marks is at its prompt, so that a run may be typed.

A local program is known by what it is and how it reads. One behind a relay such as ssh is known
only by the screen and by the last command that it was given. In doubt, there is no prompt.
All of this is pure: what is remembered comes from the pane's state.
"""

import shlex
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from dinotty.detection import prompts, repls
from dinotty.detection.dialogue import Dialogue
from dinotty.detection.tty import Sight
from dinotty_platform.inspection import Evidence
from dinotty_platform.shells import shell_type, typed

# What the `read` builtin asks of a terminal. A shell takes its commands in blocks of another size.
_BUILTIN_READ_SIZES = (1, 4096)


class Prompt(Struct, frozen=True):
    """A prompt for commands. `repl` names the program unless it is a shell."""

    # Of the process that reads the terminal: behind a relay, the relay's.
    pid: int
    program: str
    text: str
    # What has been typed at it and not yet entered.
    draft: str
    is_local: bool
    # Bracketed paste was on, as it is in the line editors of most shells and nowhere after Enter.
    bracketed: bool
    # The system has shown that the program waits for input.
    is_proven: bool = False
    repl: str = ""
    # None for a REPL, and for a shell out of sight until it has been asked.
    dialect: typed.Dialect | None = None
    # The program reads single keys, as a line editor does.
    reads_keys: bool = False
    # Its editor has asked where the cursor is, as one does that edits several lines as one entry.
    is_multiline: bool = False


class Request(Enum):
    """What a REPL that reads a line is asking for."""

    CODE = auto()  # It shows a prompt that it has shown before, or a well-known one.
    CODE_AT_NEW_PROMPT = auto()
    MORE_CODE = auto()
    # It shows nothing. Some ask for more code in that way, and so does code that reads input.
    UNSAID = auto()


class ReplLine(NamedTuple):
    request: Request
    # The end of the cursor's line that is prompt, and not output.
    prompt: str


def repl_line(known: Prompt, sight: Sight, line: str, code: str) -> ReplLine | None:
    """What the REPL that showed `known` wants after `code`. None if the line is not its prompt.

    A REPL that reads in the same way as at its prompt is at its prompt, unless it asks a question.
    """
    reader = sight.reader
    has_editor = known.bracketed and sight.bracketed
    may_be_output = (known.bracketed and not has_editor) or not line.strip()
    if reader.program.pid != known.pid or reader.kind == "secret":
        return None
    if may_be_output and not sight.is_conclusive:
        return None
    if (same := repls.same_prompt(line, known.text)) is not None:
        return ReplLine(Request.CODE, same)
    is_sure, wants_more = sight.is_conclusive or has_editor, repls.asks_for_more(line, known.text)
    if not wants_more and (shown := repls.well_known(line)):
        return ReplLine(Request.CODE, shown)
    if (reader.kind == "keys", sight.bracketed) != (known.reads_keys, known.bracketed):
        return None
    if _names_secret(line):
        return None
    if repls.sets_prompt(code) and (line.strip() in code or (is_sure and not wants_more)):
        return ReplLine(Request.CODE_AT_NEW_PROMPT, line)
    if known.repl in repls.PYTHONS:
        return ReplLine(Request.MORE_CODE, line) if wants_more and "..." in line else None
    if wants_more or not line.strip():
        return ReplLine(Request.MORE_CODE if wants_more else Request.UNSAID, line)
    is_prompt = (is_sure or repls.has_sign(line)) and not _is_question(line)
    # Behind a relay, the shell that started the REPL has the same process id.
    has_left = not known.is_local and (
        repls.quits(code)
        or (prompts.is_only_for_shells(line) and not prompts.is_only_for_shells(known.text))
    )
    return ReplLine(Request.CODE_AT_NEW_PROMPT, line) if is_prompt and not has_left else None


def find_prompt(
    sight: Sight, dialogue: Dialogue, known: Sequence[Prompt], *, patient: bool, in_run: bool
) -> Prompt | None:
    """`known` has the prompts of the programs that are running, outermost first.

    Unless `patient`, the prompt need not have stood for a moment.
    With `in_run`, a shell has yet to report the end of the last command.
    """
    reader, typed_text = sight.reader, dialogue.draft.text
    own = [prompt for prompt in known if prompt.pid == reader.program.pid]
    shells = [each for each in own if each.repl in ("", repls.UNKNOWN_REPL)]
    text, draft = _split_line(sight.line, typed_text, own[-1] if own else None)
    prompt = Prompt(
        reader.program.pid,
        shell_type(reader.program.name),
        text,
        draft,
        is_local=reader.evidence != Evidence.RELAY,
        bracketed=sight.bracketed,
        is_proven=sight.is_conclusive or reader.evidence == Evidence.WATCH,
        reads_keys=reader.kind == "keys",
        is_multiline=sight.bracketed and sight.asked_for_cursor,
    )
    # Keys that do not show yet would be taken for a program's, and so be lost.
    if patient and draft != typed_text and not sight.is_drawn:
        return None
    judge = _Judge(prompt, sight, dialogue, shells[-1] if shells else None)
    is_drawn = sight.is_drawn if patient else sight.is_echoed
    # Until the echo of its Enter, the line that a command was typed on may pass for a prompt.
    is_past_command = sight.has_new_line or not (dialogue.command or dialogue.was_typed)
    is_settled = sight.is_conclusive or (is_drawn and is_past_command)
    if not (is_settled or (dialogue.ended_run and judge.is_known())):
        return None
    is_shell_back = bool(shells) and not shells[-1].repl and judge.is_known()
    if own and (repl := own[-1]).repl and not is_shell_back:
        if found := repl_line(repl, sight, text, dialogue.command):
            if found.request in (Request.CODE, Request.CODE_AT_NEW_PROMPT):
                return replace(prompt, text=found.prompt, repl=repl.repl)
            # A run may go on with the code that a run has left unfinished, but not with a person's.
            is_left_open = found.request is Request.MORE_CODE and not dialogue.was_typed
            return replace(repl, draft=draft) if is_left_open else None
        if prompt.is_local and not typed.dialect_of(prompt.program):
            return None
    return judge.local() if prompt.is_local else judge.relayed(is_first=not own, in_run=in_run)


def _split_line(line: str, typed_text: str, known: Prompt | None) -> tuple[str, str]:
    """The prompt, and what has been typed at it. Keys that do not show went to a program."""
    # A shell without a line editor prints its prompt after the echo of early keys.
    if known and line in (known.text + typed_text, typed_text + known.text):
        return known.text, typed_text
    draft = typed_text if typed_text.strip() and line.endswith(typed_text) else ""
    return line.removesuffix(draft)[-prompts.MAX_PROMPT :], draft


def _is_question(line: str) -> bool:
    is_asking = prompts.asks(line) or prompts.is_request(line) or "? " in line
    return is_asking or _names_secret(line) or repls.is_pager(line)


def _names_secret(line: str) -> bool:
    """Only the end counts, since a database or a host may have any name."""
    return prompts.names_secret(line.rstrip(" >:")[-10:])


class _Judge(NamedTuple):
    """Judges the first prompt of a REPL, and any prompt of a shell."""

    prompt: Prompt
    sight: Sight
    dialogue: Dialogue
    # The prompt that a shell with this process id showed last.
    known: Prompt | None

    def is_known(self) -> bool:
        """Output that lacks a line end may come before the prompt that was last seen."""
        prompt, known = self.prompt, self.known
        if known is None or known.bracketed != prompt.bracketed:
            return False
        if prompts.continues_shell(prompt.text) or not known.text:
            return prompt.text == known.text
        return prompt.text.endswith(known.text)

    def local(self) -> Prompt | None:
        prompt, program = self.prompt, self.sight.reader.program
        argv = (program.name, *program.argv[1:])
        argv = argv[1:] if program.name == "busybox" and argv[1:] else argv
        name, is_interactive = shell_type(argv[0]), prompts.is_interactive(argv)
        if dialect := typed.dialect_of(name):
            believed = is_interactive and self._reads_commands()
            return replace(prompt, program=name, dialect=dialect) if believed else None
        name = repls.name_of(argv, prompt.text)
        is_repl = repls.is_repl(name) and (is_interactive or name not in repls.INTERPRETERS)
        if self.sight.reader.kind == "secret" or not (is_repl or prompt.reads_keys):
            return None
        return self._as_repl(name, is_repl=is_repl)

    def relayed(self, *, is_first: bool, in_run: bool) -> Prompt | None:
        prompt, command = self.prompt, self.dialogue.command
        if self.dialogue.ended_run:
            return prompt
        if is_first and not command:
            command = shlex.join(self.sight.reader.program.argv)
        opened = prompts.program_opened(command)
        # The name is not enough: the program may have failed, and the shell be back.
        is_shell_back = self.is_known() or prompts.is_only_for_shells(prompt.text)
        if repls.is_repl(opened) and (repls.well_known(prompt.text) or not is_shell_back):
            return self._as_repl(opened, is_repl=True)
        was_powershell = bool(self.known and self.known.dialect is typed.Dialect.POWERSHELL)
        is_expected = opened or prompt.bracketed or was_powershell
        if (shown := repls.well_known(prompt.text)) and is_expected:
            name = "python" if shown == ">>> " else repls.UNKNOWN_REPL
            return self._as_repl(name, is_repl=False)
        # Any program may name itself in its prompt, as `gnuplot> ` and `sftp> ` do.
        started = shell_type("".join(prompts.last_words(command)[:1]))
        is_named = started and prompt.text.startswith(started) and repls.is_named(prompt.text)
        if is_named and not (opened or is_shell_back):
            return self._as_repl(started, is_repl=False)
        is_back = not in_run and self.is_known()
        if not (prompt.bracketed or is_back or prompts.changes_prompt(command)):
            return None
        return prompt if self._is_shell(command, editing=prompt.bracketed) else None

    def _as_repl(self, name: str, *, is_repl: bool) -> Prompt | None:
        """`is_repl`: the program is one by its name. Any other has to look like one."""
        prompt, text = self.prompt, self.prompt.text
        if shown := repls.well_known(text):
            if shown.startswith("PS "):
                return replace(prompt, text=shown, dialect=typed.Dialect.POWERSHELL)
            return replace(prompt, text=shown, repl=name)
        if _is_question(text) or self.sight.shows_widget:
            return None
        has_editor = prompt.bracketed or (prompt.reads_keys and self.sight.is_conclusive)
        if is_repl:
            is_prompt = repls.has_sign(text) or (has_editor and bool(text.strip()))
        else:
            is_prompt = repls.is_named(text)
        return replace(prompt, repl=name) if is_prompt else None

    def _reads_commands(self) -> bool:
        """Whether a local shell reads for itself, and not for its `read` builtin."""
        reader, command = self.sight.reader, self.dialogue.command
        if reader.kind == "keys":
            return self._is_shell(command, editing=True)
        if size := self.sight.read_size:
            return size not in _BUILTIN_READ_SIZES and self._is_shell(command, proven=True)
        may_read = reader.evidence in (Evidence.READ, Evidence.IDLE, Evidence.PROMPT)
        return may_read and reader.kind == "line" and self._is_shell(command)

    def _is_printed_by(self, command: str) -> bool:
        """Whether the prompt is one that the command quotes, and not the shell's own after it."""
        text = self.prompt.text
        if text in command or not (self.known and self.is_known()):
            return prompts.prints(command, text)
        before = text.removesuffix(self.known.text)
        return (
            bool(before) and prompts.prints(command, text) and not prompts.prints(command, before)
        )

    def _is_shell(self, command: str, *, editing: bool = False, proven: bool = False) -> bool:
        """`editing`: a line editor has the keyboard. `proven`: a shell is reading commands."""
        if self.dialogue.ended_run:
            return True
        prompt, known = self.prompt, self.known
        text, opens = prompt.text, prompts.opens_prompt(command)
        could_imitate = not (proven or opens) and (prompts.reads(command) or not editing)
        if could_imitate and self._is_printed_by(command):
            return False
        if self.is_known():
            return True
        is_first = known is None and (opens or not command)
        if prompts.continues_shell(text) and not (is_first and (text or prompt.is_local)):
            return False
        # Some themes have no sign, but a shell that had one does not lose it.
        may_lack_sign = prompt.bracketed and (
            opens or not known or not prompts.has_shell_sign(known.text)
        )
        return proven or (
            not prompts.asks(text) and (may_lack_sign or prompts.has_shell_sign(text))
        )
