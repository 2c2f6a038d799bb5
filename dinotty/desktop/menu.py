"""The tray's menu, as it follows from the daemon's state."""

import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from dinotty_platform.tray.base import SEPARATOR, Item

Json = dict[str, Any]

# A menu must fit on the screen. The viewer has the rest.
_MAX_LINES = 12
_MAX_REQUEST_LINES = 20
_MAX_TEXT = 60


@dataclass(frozen=True)
class State:
    enabled: bool = False
    config_error: str | None = None
    tokens: tuple[Json, ...] = ()
    panes: tuple[Json, ...] = ()
    requests: tuple[Json, ...] = ()
    starts_at_login: bool = False

    @property
    def waiting(self) -> list[Json]:
        return [pane for pane in self.panes if pane["input"]]

    @property
    def title(self) -> str:
        note = "; a command is waiting for input" if self.waiting else ""
        note += "; a token is paused" if any(token["paused"] for token in self.tokens) else ""
        note += "; a request is waiting for your answer" if self.requests else ""
        why = " since config.toml cannot be read" if self.config_error else ""
        return f"Dinotty: the Open API is {'on' if self.enabled else 'off'}{why}{note}"


class Actions(Protocol):
    def call(self, method: str, params: Json) -> None: ...
    def open_viewer(self, view: str = "") -> None: ...
    def show_pane(self, pane: str | None) -> None: ...
    def start_at_login(self, enabled: bool) -> None: ...


def menu(state: State, actions: Actions) -> list[Item]:
    def call(method: str, params: Json) -> Callable[[], None]:
        return partial(actions.call, method, params)

    def waiting(pane: Json) -> Item:
        what = "a secret" if pane["input"]["kind"] == "secret" else "input"
        text = one_line(f"Waiting for {what}: {pane['running']}")
        return Item(text, partial(actions.show_pane, pane["pane"]))

    def token(info: Json) -> Item:
        revoke = Item("Revoke", call("token.revoke", {"token": info["id"]}))
        toggle = call("token.resume" if info["paused"] else "token.pause", {"token": info["id"]})
        pause = Item("Paused", toggle, checked=info["paused"])
        return Item(
            one_line(info["name"]) + " (paused)" * info["paused"],
            children=[*map(Item, info["capabilities"]), SEPARATOR, pause, revoke],
        )

    manage = Item("New token...", partial(actions.open_viewer, "tokens"))
    switch = call("settings.update", {"openApi": {"enabled": not state.enabled}})
    at_login = partial(actions.start_at_login, not state.starts_at_login)
    running = [
        Item(one_line(pane["running"])) for pane in state.panes if pane["running"] is not None
    ]
    # Unforced, the daemon refuses to stop if a command has begun since this menu was made.
    stop = Item("Quit", call("daemon.stop", {}))
    if running:
        force = Item("End these commands and quit", call("daemon.stop", {"force": True}))
        stop = Item(f"Quit ({len(running)} running)", children=_section(running, force))
    return [
        Item("Open API", switch, checked=state.enabled),
        *(Item(one_line(each)) for each in textwrap.wrap(state.config_error or "", _MAX_TEXT)),
        SEPARATOR,
        *_section(
            [*(_request(each, actions) for each in state.requests), *map(waiting, state.waiting)],
            Item("Open viewer", actions.open_viewer, default=True),
        ),
        Item("New pane", partial(actions.show_pane, None)),
        SEPARATOR,
        Item("Agent tokens", children=_section(map(token, state.tokens), manage)),
        Item("Audit log", partial(actions.open_viewer, "audit")),
        SEPARATOR,
        Item("Start at login", at_login, checked=state.starts_at_login),
        Item("Restart", call("daemon.restart", {})),
        stop,
    ]


def _request(request: Json, actions: Actions) -> Item:
    """It can be allowed here only if the menu can show all of it, and no value has to be typed."""

    def answer(**params: bool) -> Callable[[], None]:
        return partial(actions.call, "request.answer", {"request": request["id"], **params})

    texts = [request["shown"], *(f"{each['label']}: {each['text']}" for each in request["details"])]
    lines = [line for text in texts for line in textwrap.wrap(text, _MAX_TEXT)]
    is_whole = len(lines) <= _MAX_REQUEST_LINES and all(text.isprintable() for text in texts)
    choices = [Item("Review in the viewer...", partial(actions.open_viewer, "requests"))]
    if is_whole and not request["missing"]:
        choices.append(Item("Allow once", answer(allow=True)))
    choices.append(Item("Refuse", answer(allow=False)))
    return Item(
        one_line(f"{request['tokenName']} asks: {request['shown']}"),
        children=[*map(Item, lines), SEPARATOR, *choices] if is_whole else choices,
    )


def _section(items: Iterable[Item], after: Item) -> list[Item]:
    lines = list(items)
    if len(lines) > _MAX_LINES:
        lines[_MAX_LINES:] = [Item(f"and {len(lines) - _MAX_LINES} more")]
    return [*lines, SEPARATOR, after] if lines else [after]


def one_line(text: str) -> str:
    """One short line with no control characters, which is never empty."""
    line = " ".join("".join(each if each.isprintable() else " " for each in text).split()) or "..."
    return line if len(line) <= _MAX_TEXT else f"{line[: _MAX_TEXT - 3]}..."
