"""Describes what a call would do, and where, as the subject of a request."""

import os
import socket
from typing import Any

from dinotty.access import allow_list
from dinotty.access.allow_list import Words
from dinotty.access.requests import Intent, Subject, digest_of
from dinotty.api.declaration import Call
from dinotty.masking import mask_text
from dinotty.pane.pane import Pane
from dinotty.pane.startup import Startup
from dinotty.protocol.runs import Command, Stream
from dinotty.protocol.tabs import NewPane, SplitPane
from dinotty_platform import shell_words

# Characters of a command's input that the person is shown.
_SHOWN_INPUT = 64 * 1024


def of_run(call: Call, request: Command) -> Intent:
    """Call it as the run is handed over: only then is it known which shell takes it."""
    pane, env = call.pane, request.env or {}
    place = _place(call, pane)
    if request.cwd is not None:
        place["cwd"] = _joined(place["cwd"], request.cwd, is_local=_is_local(pane))
    subject = _subject(
        call,
        kind="run",
        command=request.command,
        env=tuple(sorted(env)),
        stdin=_shown_input(request),
        digest=digest_of([request.command, env, request.stdin, request.encoding]),
        secrets=tuple(dict.fromkeys(request.secrets)),
        **place,
    )
    return Intent(subject, None if env else _parts_at_prompt(pane, request.command))


def of_keys(call: Call, keys: bytes, *, is_fresh_line: bool) -> Intent:
    """`is_fresh_line`: they go to an empty line at a prompt for commands."""
    pane, text = call.pane, keys.decode(errors="replace").replace("\r", "\n")
    place = _place(call, pane)
    if is_fresh_line and text.endswith("\n"):
        subject = _subject(call, kind="input", command=text[:-1], digest=digest_of(keys), **place)
        return Intent(subject, _parts_at_prompt(pane, text))
    if (block := pane.running) and not pane.has_taken_over(block):
        place |= {"program": block.command, "instance": block.id}
    line = pane.terminal.cursor_line()
    subject = _subject(call, kind="input", command=text, digest=digest_of(keys), line=line, **place)
    return Intent(subject, None)


def of_secret_answer(call: Call, name: str) -> Intent:
    """The typing of a secret into the prompt of the command that runs."""
    pane, block = call.pane, call.pane.running
    place = _place(call, pane)
    place |= {"program": block.command, "instance": block.id} if block else {}
    line = pane.terminal.cursor_line()
    command = f"[secret:{name}]"
    subject = _subject(call, kind="input", command=command, line=line, secrets=(name,), **place)
    return Intent(subject, None)


def of_new_pane(call: Call, request: NewPane) -> Intent:
    env, beside = request.env or {}, call.pane if isinstance(request, SplitPane) else None
    words = request.argv or ([] if request.shell is None else [request.shell])
    profile = request.profile or call.principal.profile or (beside.profile if beside else None)
    near = beside.cwd if beside and beside.profile == profile else None
    subject = _subject(
        call,
        kind="pane",
        command=shell_words.join(words, "bash") or "(a shell)",
        pane_id=beside and beside.id,
        cwd=call.workspace.known_profiles.folder(Startup(cwd=request.cwd, profile=profile), near),
        host=socket.gethostname(),
        profile=profile,
        env=tuple(sorted(env)),
        digest=digest_of([env, request.argv, request.shell]),
    )
    return Intent(subject, None if env else allow_list.parts_of(subject.command))


def _subject(call: Call, *, command: str, **fields: Any) -> Subject:
    principal = call.principal
    return Subject(
        token_id=principal.id, token_name=principal.name, command=mask_text(command), **fields
    )


def _place(call: Call, pane: Pane) -> dict[str, Any]:
    """The fields of a subject that say where the pane's next command runs."""
    *outer, shell = pane.state.shells
    is_local = _is_local(pane)
    way_there = ", then ".join(each.running.text for each in outer if each.running)
    return {
        "pane_id": pane.id,
        "cwd": pane.innermost_cwd if is_local else shell.cwd,
        "host": socket.gethostname() if is_local else mask_text(way_there or pane.context.program),
        "profile": pane.profile,
        "program": pane.context.program,
        "instance": str(shell.number),
    }


def _is_local(pane: Pane) -> bool:
    prompt = pane.state.shells[-1].prompt
    return prompt is None or prompt.is_local


def _joined(base: str | None, path: str, *, is_local: bool) -> str:
    if is_local:
        return os.path.normpath(os.path.join(base or "", os.path.expanduser(path)))
    return path if base is None or path.startswith(("/", "~")) else f"{base}/{path}"


def _parts_at_prompt(pane: Pane, command: str) -> list[Words] | None:
    """An allow list is a list of shell commands, which mean something else in a REPL."""
    context = pane.context
    return None if context.kind == "repl" else allow_list.parts_of(command, context.program)


def _shown_input(request: Command) -> str | None:
    text, notes = mask_text(request.stdin or ""), []
    if request.encoding == "base64" and text:
        notes.append("base64")
    if len(text) > _SHOWN_INPUT:
        notes.append(f"the first {_SHOWN_INPUT:,} of {len(text):,} characters")
    if isinstance(request, Stream) and request.stdin_open:
        notes.append("more follows, which cannot be shown")
    return "".join(f"({note}) " for note in notes) + text[:_SHOWN_INPUT] or None
