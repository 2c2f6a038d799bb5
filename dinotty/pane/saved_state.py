"""The state machine's `State` as it is stored for the next daemon.

These structs are a format, and the machine's own are not. While the two have the same field names,
msgspec converts between them. To rename a field of the machine or change its meaning, convert it in
`save_state` and `load_state`. A new field needs a default here, which is what older daemons meant.
"""

from typing import Literal

import msgspec
from msgspec import Struct

from dinotty.pane.machine.state import State


class SavedActor(Struct, frozen=True):
    name: str
    token_id: str | None = None


class SavedPrompt(Struct):
    pid: int
    program: str
    text: str
    draft: str
    is_local: bool
    bracketed: bool
    is_proven: bool = False
    repl: str = ""
    dialect: str | None = None
    reads_keys: bool = False
    is_multiline: bool = False


class SavedCommand(Struct):
    number: int
    text: str
    is_run: bool
    is_exit: bool
    took_keys: bool
    interrupted: bool
    line_entered: bool
    prompt_marked: bool
    actor: SavedActor | None = None


class SavedLine(Struct):
    typist: SavedActor | None
    is_set_aside: bool
    text: str
    held: bytes


class SavedShell(Struct):
    number: int
    prompt: SavedPrompt | None
    secret: str | None
    phase: Literal["unmarked", "prompting", "at_prompt", "continuing", "running", "exited"]
    staged: SavedCommand | None
    running: SavedCommand | None
    cwd: str | None
    line: SavedLine
    opener: SavedActor | None = None


class SavedKeyboard(Struct):
    settled: bool
    line_is_clear: bool
    typist: SavedActor
    ended_with_enter: bool
    were_held: bool
    interrupted: bool


class SavedIdleCheck(Struct):
    delay: float
    elapsed: float
    seen_waiting: bool


class SavedProbe(Struct):
    nonce: str | None
    dialect: str | None


class SavedExpectation(Struct):
    shell: int
    prompt: SavedPrompt | None
    caller: SavedActor
    took_run: bool


class SavedDraft(Struct, frozen=True):
    text: str = ""
    plain: bool = True


class SavedDialogue(Struct, frozen=True):
    draft: SavedDraft = SavedDraft()
    began_at_prompt: bool = False
    command: str = ""
    was_typed: bool = False
    ended_run: bool = False


class SavedState(Struct):
    program: str
    pid: int
    shells: tuple[SavedShell, ...]
    is_shell: bool
    has_prompted: bool
    hooks_work: bool
    prompt_follows_run: bool
    restart_is_unreported: bool
    count: int
    keyboard: SavedKeyboard
    idle_check: SavedIdleCheck | None
    probe: SavedProbe
    dialogue: SavedDialogue = SavedDialogue()
    expectations: tuple[SavedExpectation, ...] = ()


def save_state(state: State) -> SavedState:
    return msgspec.convert(msgspec.to_builtins(state, builtin_types=[bytes]), SavedState)


def load_state(saved: SavedState) -> State:
    return msgspec.convert(msgspec.to_builtins(saved, builtin_types=[bytes]), State)
