"""The X11 icon that pystray has without GTK, given a menu and patience for a panel."""

import os
import select
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from PIL.Image import Image
from pystray._xorg import Icon
from Xlib import X
from Xlib.display import Display
from Xlib.error import ConnectionClosedError, DisplayError

from dinotty_platform.tray.base import Item
from dinotty_platform.tray.x11_menu import pop_up


@contextmanager
def _while_the_desktop_lasts() -> Iterator[None]:
    """With the X server gone there is nothing to tidy, and pystray would only print errors."""
    try:
        yield
    except (ConnectionClosedError, DisplayError, ConnectionError):
        os._exit(0)


class X11Icon(Icon):  # type: ignore[misc]
    def __init__(self, name: str, image: Image, items: Callable[[], Sequence[Item]]) -> None:
        super().__init__(name, image, name)
        self._items = items
        self._actions: deque[Callable[[], None]] = deque()
        self._woken, self._wake = os.pipe()
        self._message_handlers[X.ButtonRelease] = self._open_menu
        self._message_handlers[X.ButtonPress] = lambda event: None
        mask = X.ExposureMask | X.StructureNotifyMask | X.ButtonPressMask | X.ButtonReleaseMask
        self._window.change_attributes(event_mask=mask)

    def wait_for_host(self, on_absent: Callable[[str], None]) -> None:
        with _while_the_desktop_lasts(), closing(Display()) as display:
            # A new panel announces itself to the root window.
            display.screen().root.change_attributes(event_mask=X.StructureNotifyMask)
            selection = display.intern_atom(f"_NET_SYSTEM_TRAY_S{display.get_default_screen()}")
            if display.get_selection_owner(selection) == X.NONE:
                on_absent("the desktop has no panel for tray icons")
            while display.get_selection_owner(selection) == X.NONE:
                display.next_event()

    def call_soon(self, action: Callable[[], None]) -> None:
        """Run it on the icon's thread. Two threads on one Xlib connection lose events."""
        self._actions.append(action)
        os.write(self._wake, b".")

    def _events(self) -> Iterator[Any]:
        with _while_the_desktop_lasts():
            while True:
                while self._actions:
                    self._actions.popleft()()
                self._display.flush()
                if self._display.pending_events():
                    yield self._display.next_event()
                elif self._woken in select.select([self._display, self._woken], [], [])[0]:
                    os.read(self._woken, 4096)

    def _dock_window(self) -> None:
        """pystray asks at every redraw, and a panel that is asked twice may drop the icon."""
        if not self._systray_manager:
            super()._dock_window()

    def _on_destroy_notify(self, event: Any) -> None:
        """A panel that restarts gets the icon back."""
        if self._systray_manager and event.window.id == self._systray_manager.id:
            with _while_the_desktop_lasts():
                self._window.unmap()
                self._display.flush()
                self.wait_for_host(lambda reason: None)
                super()._on_destroy_notify(event)

    def _open_menu(self, event: Any) -> None:
        if event.detail in (X.Button1, X.Button3):
            chosen = pop_up(self._items(), event.root_x, event.root_y)
            if chosen and chosen.action:
                chosen.action()
