"""Makes the reply that runs, waits and answers share, from a block and the way its wait ended."""

import asyncio

from msgspec import UNSET

from dinotty.access.principal import Capability
from dinotty.api.declaration import Call
from dinotty.api.places import give_cursor
from dinotty.api.shapes import actor_of, input_wanted
from dinotty.detection.editors import how_to_leave
from dinotty.history.blocks import Block
from dinotty.history.capture import Capture, Gap
from dinotty.history.output import Output
from dinotty.history.search import Pattern
from dinotty.history.segments import Cursor
from dinotty.pane.pane import Pane
from dinotty.protocol.keyboard import Typed
from dinotty.protocol.runs import Details, Encoding, Omission, Outcome, OutcomeMethod, Progress
from dinotty.rendering.highlights import marked
from dinotty.runs import queue
from dinotty.runs.reading import unread_excerpt
from dinotty.runs.stops import Stop
from dinotty.terminal import Excerpt, Position
from dinotty_platform.pipes import Stream


def deadline_in(timeout: int | None) -> float | None:
    return None if timeout is None else asyncio.get_running_loop().time() + timeout / 1000


def pattern_of(until: str | None) -> Pattern | None:
    return None if until is None else Pattern(until, literal=False)


async def outcome_of(
    call: Call,
    block: Block,
    stop: Stop,
    max_output: int,
    *,
    ansi: bool = False,
    since: Cursor | None = None,
) -> Outcome:
    """With `since`, it has only the output that a reader at that cursor has not had."""
    pane = call.pane
    outcome = Outcome(
        -1 if block.exit_code is None else block.exit_code,
        "",
        "",
        block.duration_ms,
        pane.id,
        _method(block, stop),
        block.id,
        False,
        pane.innermost_cwd,
        give_cursor(call, pane, pane.history.cursor_after(block)._replace(asked=stop.is_asking)),
        pane.context,
    )
    report_context(call, block, outcome)
    if block.captures:
        _add_captures(outcome, block.captures, max_output, block.encoding)
    outcome.program_exit_code = block.program_exit_code or UNSET
    outcome.invalid_utf8 = block.invalid_utf8 or UNSET
    describe_stop(stop, outcome)
    end = None if block.ended or block.output is None else block.output.end()
    if end and stop.wanted and stop.wanted.kind == "secret":
        block.secret_told[call.principal.id] = end.line
    asking = pane.terminal.cursor_line().strip() if end and stop.is_asking else ""
    is_at_repl = outcome.context.kind == "repl" and pane.has_taken_over(block)
    # Last, since the pane may change while a long text is read.
    if (output := block.output) is not None and not block.captures:
        _add_excerpt(outcome, await unread_excerpt(pane.history, block, since, max_output, ansi))
        if asking:
            outcome.stdout = _down_to(asking, outcome.stdout, drops_text=is_at_repl)
        if outcome.omitted and block.crashes:
            _note_if_lost(outcome.omitted, output)
    if end:
        await _add_screen(call, max(end.line + bool(end.column), 1), stop, outcome)
    return outcome


def describe_stop(stop: Stop, details: Details) -> None:
    details.input = input_wanted(stop.wanted) or UNSET
    if stop.match:
        details.match, details.line = stop.match.text, stop.match.context


def name_context(call: Call, reply: Outcome | Progress | Typed) -> None:
    """Say where the next run goes. From now on, the caller's runs land there or are refused."""
    reply.context = call.pane.context
    reply.ended_context = queue.report_context(call.pane, actor_of(call.principal)) or UNSET


def report_context(call: Call, block: Block, reply: Outcome | Progress) -> None:
    name_context(call, reply)
    reply.shell_restarted = block.shell_restarted or UNSET
    reply.job_notes = block.job_notes or UNSET


async def marked_screen(pane: Pane) -> list[str]:
    """In a thread, since the largest screen takes seconds."""
    terminal = pane.terminal
    is_editor = terminal.alternate and terminal.cursor_visible
    return await asyncio.to_thread(marked, terminal.screen(ansi=True), colours_select=not is_editor)


async def last_rows(pane: Pane, count: int) -> str:
    """So many rows with markers, down to the last that is in use."""
    rows = "\n".join(await marked_screen(pane)).rstrip("\n").split("\n")
    return "\n".join(rows[-count:])


def _method(block: Block, stop: Stop) -> OutcomeMethod:
    if stop.match:
        return "match"
    if block.ended:
        return block.method
    return "waiting_input" if stop.wanted else "prompt_detection" if stop.at_prompt else "timeout"


def _down_to(prompt: str, text: str, *, drops_text: bool) -> str:
    """Without the rows that a line editor keeps below its prompt, for completions and a toolbar."""
    start = text.rfind(prompt)
    end = text.find("\n", start) if start >= 0 else -1
    return text[:end] if end >= 0 and (drops_text or text[end:].isspace()) else text


def _add_excerpt(outcome: Outcome, excerpt: Excerpt) -> None:
    outcome.stdout, outcome.truncated = excerpt.head + excerpt.tail, excerpt.gap is not None
    if excerpt.gap:
        start, end = excerpt.gap
        first, last = start.line + 1, max(end.line + bool(end.column), start.line + 1)
        note = (
            f"{_left_out(first, last)} Read or search them with block.read on {outcome.block_id}."
        )
        outcome.omitted = Omission(len(excerpt.head), first, start.column, last, note)


def _note_if_lost(gap: Omission, output: Output) -> None:
    if output.read(Position(gap.from_line - 1, gap.from_column), 1).start.line >= gap.to_line:
        gap.note = "Output is missing here: it was lost with an earlier daemon."
        gap.readable, gap.lost = False, True


def _add_captures(
    outcome: Outcome, captures: dict[Stream, Capture], limit: int, encoding: Encoding
) -> None:
    out, err = (
        captures["stdout"].excerpt(limit, encoding),
        captures["stderr"].excerpt(limit, encoding),
    )
    outcome.stdout, outcome.stderr = out.text, err.text
    outcome.truncated = bool(out.gap or err.gap)
    outcome.omitted = _piped_omission(out.gap) if out.gap else UNSET
    outcome.stderr_omitted = _piped_omission(err.gap) if err.gap else UNSET


def _piped_omission(gap: Gap) -> Omission:
    note = f"{_left_out(gap.first_line, gap.last_line)} Ask block.wait for a larger max_output."
    return Omission(gap.at, gap.first_line, 0, gap.last_line, note, readable=False)


def _left_out(first: int, last: int) -> str:
    return f"{last - first + 1} lines, {first} to {last}, are left out in whole or part."


async def _add_screen(call: Call, own_lines: int, stop: Stop, outcome: Outcome) -> None:
    """Text says nothing of a full-screen program, and too little of a menu below the prompt."""
    pane, terminal = call.pane, call.pane.terminal
    takes_keys = stop.wanted is not None and stop.wanted.kind == "keys"
    is_full_screen = terminal.alternate or (takes_keys and pane.input_watch.is_full_screen())
    is_menu = takes_keys and not (terminal.cursor_visible and terminal.cursor_line().strip())
    if not (is_full_screen or is_menu) or not call.principal.may(Capability.READ, pane.id):
        return
    if is_full_screen:
        outcome.program = pane.input_watch.program() or UNSET
        outcome.editor = how_to_leave(outcome.program or "") or UNSET
    outcome.screen = await last_rows(pane, terminal.rows if is_full_screen else own_lines)
