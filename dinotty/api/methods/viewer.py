"""Methods by which a viewer tells the daemon of itself, and of the person's keys."""

import asyncio
from collections.abc import AsyncIterator

import msgspec

from dinotty.api.declaration import Call, method
from dinotty.history.blocks import PERSON
from dinotty.pane.pane import Pane
from dinotty.protocol.base import Done, Request
from dinotty.protocol.viewer import InputTaken, PersonInput, SetColours
from dinotty.runs.input import run_begun
from dinotty.terminal import Colours

# The holder keeps each typist's last number under this name, so that a restart knows them too.
_LAST_NUMBERS = "typists"
_MAX_TYPISTS = 32


@method("viewer.attend", None, example={})
async def attend(call: Call, request: Request) -> AsyncIterator[Done]:
    """Say that the person is looking at a viewer, for as long as this subscription lasts."""

    def count(change: int) -> None:
        call.services.attending += change
        call.workspace.events.changed.fire()

    async def until_cancelled() -> AsyncIterator[Done]:
        yield Done()
        await asyncio.Event().wait()

    count(1)
    call.cleanup.callback(count, -1)
    return until_cancelled()


@method(
    "viewer.setColours",
    None,
    example={"foreground": "#1f2630", "background": "#ffffff", "cursor": "#0d7d4d"},
)
async def set_colours(call: Call, request: SetColours) -> Done:
    """Set the colours that programs in all panes are told when they ask."""
    call.workspace.set_colours(Colours(request.foreground, request.background, request.cursor))
    return Done()


@method(
    "viewer.type",
    None,
    example={"pane": "build", "typist": "a-page", "number": 1, "text": "l"},
    after=run_begun,
)
async def type_for_person(call: Call, request: PersonInput) -> InputTaken:
    """Type or paste for the person, once and in order however often it is sent."""
    pane, holder = call.pane, call.workspace.holder
    numbers = msgspec.json.decode(holder.stored.get(_LAST_NUMBERS, b"{}"), type=dict[str, int])
    last = numbers.pop(request.typist, 0)
    if request.number <= last:
        return InputTaken(typed=True)
    if request.follows and request.number != last + 1:
        return InputTaken(typed=False)
    data = pane.terminal.encode_paste(request.text) if request.paste else request.text.encode()
    if request.paste and not request.may_run and _would_run(pane, data, request.is_answer):
        return InputTaken(typed=False)
    line = pane.state.shells[-1].line
    pane.type(data, PERSON)
    latest = [*numbers.items(), (request.typist, request.number)][-_MAX_TYPISTS:]
    holder.store(_LAST_NUMBERS, msgspec.json.encode(dict(latest)))
    if pane.state.shells[-1].line.typist != line.typist:
        call.workspace.events.changed.fire()
    return InputTaken(typed=True)


def _would_run(pane: Pane, paste: bytes, is_answer: bool) -> bool:
    """Whether a line end in this paste could enter a command that the person has not seen."""
    is_bracketed = pane.terminal.bracketed_paste
    if b"\r" not in paste:
        return False
    if not pane.state.shells[-1].line.is_set_aside:
        return not (is_bracketed or is_answer)
    # During a run, the shell gets what its command does not read, and has other modes than that.
    return not (is_answer and (is_bracketed or b"\r" not in paste[:-1]))
