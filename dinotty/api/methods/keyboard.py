"""Methods that type into a pane."""

import re
from itertools import islice

from dinotty.access.principal import Capability
from dinotty.api.answers import answer, resume_answer
from dinotty.api.declaration import Call, Route, method
from dinotty.api.shapes import actor_of
from dinotty.errors import Busy, DinottyError, Forbidden, InvalidRequest
from dinotty.history.blocks import Actor
from dinotty.protocol.base import Done
from dinotty.protocol.keyboard import Input, Mouse, Send, Sent, Type, Typed
from dinotty.rendering.cells import find
from dinotty.runs.input import first_prompt, run_begun
from dinotty.runs.queue import check_command

_LINE_END = re.compile(r"\r?\n")
_WHEEL_KEYS = {"wheel_up": "Up", "wheel_down": "Down"}


async def _write(call: Call, text: str, actor: Actor) -> None:
    """The Open API makes it a 500 when this finds that the program has exited."""
    try:
        await call.type(text.encode(), actor)
    except Busy as error:
        if not call.pane.exited:
            raise
        raise DinottyError(error.message) from None


@method(
    "pane.input",
    Capability.WRITE,
    Route("POST", "/api/sessions/{pane_id}/input", switched=True, operator_only=True),
    Route("POST", "/api/input", switched=True, operator_only=True),
    example={"pane": "build", "data": "echo hi\r"},
    after=run_begun,
)
async def write_input(call: Call, request: Input) -> Done:
    """Write raw input to a pane, without waiting for its first prompt."""
    await _write(call, request.data, actor_of(call.principal, by_hand=request.by_hand))
    call.pane.enter.press_now()
    return Done()


@method(
    "pane.send",
    Capability.WRITE,
    Route("POST", "/api/sessions/{pane_id}/send", switched=True),
    example={"pane": "build", "command": "echo hi"},
    after=first_prompt,
)
async def send(call: Call, request: Send) -> Sent:
    """Type a line and press Enter, without waiting for what it does."""
    check_command(request.command)
    # Enter is a carriage return: PowerShell and cmd take a line feed for another key.
    line = _LINE_END.sub("\r", request.command) + "\r"
    await _write(call, line, actor_of(call.principal))
    await call.pane.enter.pressed()
    return Sent(pane_id=call.pane.id)


@method(
    "pane.type",
    Capability.WRITE,
    Route("POST", "/api/sessions/{pane_id}/keys", switched=True),
    example={"pane": "build", "text": "echo hi", "keys": ["Enter"]},
    after=first_prompt,
)
async def type_keys(call: Call, request: Type) -> Typed:
    """Type or paste text, then press named keys as the pane's modes require.

    With `wait` it returns at the program's next question or its end, with the new output.
    """
    if request.resumed:
        if request.text or request.keys or request.run_key is None:
            raise InvalidRequest("resumed needs a run_key, and takes no text or keys")
        return await resume_answer(call, request)
    terminal = call.pane.terminal
    try:
        keys = terminal.encode_keys(request.keys)
    except ValueError as error:
        raise InvalidRequest(str(error)) from None
    text = terminal.encode_paste(request.text) if request.paste else request.text.encode()
    return await answer(call, request, text + keys)


@method(
    "pane.mouse",
    Capability.WRITE,
    Route("POST", "/api/sessions/{pane_id}/mouse", switched=True),
    example={"pane": "build", "row": 3, "col": 10, "button": "left"},
    after=first_prompt,
)
async def use_mouse(call: Call, request: Mouse) -> Typed:
    """Click, or turn the wheel, in a program that takes the mouse. `wait` is as for `pane.type`."""
    terminal, button = call.pane.terminal, request.button
    arrow = _WHEEL_KEYS.get(button)
    if not terminal.mouse_tracking:
        # As in other terminals, the wheel then scrolls a full-screen program by its arrow keys.
        if not (arrow and terminal.alternate):
            raise Busy("the pane's program does not take the mouse: use keys")
        return await answer(call, request, terminal.encode_keys([arrow]) * request.count)
    row, col = _place(call, request)
    try:
        event = terminal.encode_mouse("press", button, row, col)
        event += b"" if arrow else terminal.encode_mouse("release", button, row, col)
    except ValueError as error:
        raise InvalidRequest(str(error)) from None
    return await answer(call, request, event * request.count)


def _place(call: Call, request: Mouse) -> tuple[int, int]:
    terminal, row, col = call.pane.terminal, request.row, request.col
    if request.on is not None:
        if not call.principal.may(Capability.READ, call.pane.id):
            raise Forbidden(f"`on` needs {Capability.READ}")
        rows = [text if row in (None, y) else "" for y, text in enumerate(terminal.screen())]
        places = list(islice(find(rows, request.on), 10))
        if (count := sum(text.count(request.on) for text in rows)) != 1:
            where = "".join(f"; row {y}, col {x}" for y, x in places)
            raise InvalidRequest(f"the screen shows {request.on[:80]!r} {count} times{where}")
        return places[0]
    if request.button in _WHEEL_KEYS:
        return (
            terminal.rows // 2 if row is None else row,
            terminal.cols // 2 if col is None else col,
        )
    if row is None or col is None:
        raise InvalidRequest("a click needs `row` and `col`, or `on`")
    return row, col
