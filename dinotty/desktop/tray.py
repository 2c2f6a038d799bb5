"""`dinotty tray`: the icon, as a client of the daemon, for as long as that runs.

It is a process of its own so that losing the desktop ends no shell, and so that the daemon never
forks with a GUI toolkit loaded.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from dinotty.client.connection import connect
from dinotty.desktop.icon import draw_icon
from dinotty.desktop.menu import Json, State, menu
from dinotty.desktop.notifications import Notifications
from dinotty.errors import DinottyError
from dinotty_platform import autostart, desktop, paths
from dinotty_platform.tray import NoTray, Tray

_ICON_SIZE = 64


def run_tray() -> int:
    address = paths.control_address(paths.home())
    connect(address).close()  # With no daemon, that is the error to give.
    try:
        _TrayApp(Tray("Dinotty", draw_icon(_ICON_SIZE, on=False)), address).run()
    except NoTray as error:
        _say_there_is_no_tray(str(error))
        return 1
    return 0


def _say_there_is_no_tray(reason: str) -> None:
    print(f"There is no tray icon: {reason}. Dinotty keeps serving.", file=sys.stderr, flush=True)


class _TrayApp:
    def __init__(self, tray: Tray, address: str) -> None:
        self._tray = tray
        self._address = address
        self._state = State()
        self._shown: object = None
        self._ready = False
        self._notifications = Notifications()
        self._lock = threading.RLock()

    def run(self) -> None:
        self._follow("access.watch", self._on_access, on_end=self._leave)
        self._follow("workspace.watch", self._on_tree, on_end=lambda: None)
        self._follow("request.watch", self._on_requests, on_end=lambda: None)
        self._tray.wait_for_host(_say_there_is_no_tray)
        self._tray.run(self._on_ready)

    def call(self, method: str, params: Json) -> None:
        with _reporting(), connect(self._address) as daemon:
            daemon.call(method, params)

    def open_viewer(self, view: str = "") -> None:
        with _reporting(), connect(self._address) as daemon:
            url = daemon.call("viewer.link")["url"] + (view and f"&view={view}")
            if not desktop.open_url(url):
                raise DinottyError("no browser was found; `dinotty viewer` prints the link")

    def show_pane(self, pane: str | None) -> None:
        """Bring a pane, or a new one, before the person."""
        self.call(*(("pane.activate", {"pane": pane}) if pane else ("tab.create", {})))
        self.open_viewer()

    def start_at_login(self, enabled: bool) -> None:
        with _reporting():
            autostart.set_enabled(enabled)
        self._update()

    def _follow(
        self, method: str, on_item: Callable[[Json], None], on_end: Callable[[], None]
    ) -> None:
        items = connect(self._address).subscribe(method)

        def listen() -> None:
            with suppress(DinottyError):
                for item in items:
                    on_item(item)
            on_end()

        threading.Thread(target=listen, daemon=True).start()

    def _on_ready(self) -> None:
        self._ready = True
        self._update()

    def _on_access(self, access: Json) -> None:
        self._update(
            enabled=access["enabled"],
            config_error=access["configError"],
            tokens=tuple(access["tokens"]),
        )

    def _on_tree(self, tree: Json) -> None:
        for text in self._notifications.due(tree):
            self._tray.notify(text)
        tabs = [tab for window in tree["windows"] for tab in window["tabs"]]
        busy = [pane for tab in tabs for pane in tab["panes"] if pane["running"] is not None]
        facts = ("pane", "running", "input")
        self._update(panes=tuple({name: pane[name] for name in facts} for pane in busy))

    def _on_requests(self, listing: Json) -> None:
        for text in self._notifications.due_for_requests(listing["requests"]):
            self._tray.notify(text)
        # Without what changes as callers come and go, since a new menu closes the open one.
        self._update(requests=tuple(each | {"waiting": None} for each in listing["requests"]))

    def _update(self, **changes: Any) -> None:
        with self._lock:
            state = replace(self._state, starts_at_login=autostart.is_enabled(), **changes)
            self._state = state
            if self._ready and state != self._shown:
                self._shown = state
                is_waiting = bool(state.waiting or state.requests)
                image = draw_icon(_ICON_SIZE, on=state.enabled, waiting=is_waiting)
                self._tray.show(image, state.title, menu(state, self))

    def _leave(self) -> None:
        """The daemon has gone. An open menu, or the wait for a panel, must not keep this alive."""
        last_resort = threading.Timer(1 if self._ready else 0, os._exit, [0])
        last_resort.daemon = True
        last_resort.start()
        if self._ready:
            self._tray.stop()


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except (DinottyError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        desktop.alert(str(error))
