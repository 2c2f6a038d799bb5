"""What a tray icon shows, whichever system draws it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


class NoTray(Exception):
    """This desktop cannot show a tray icon. The message says why."""


@dataclass(frozen=True)
class Item:
    """A line of a menu. With no action and no children it only informs; with no text it divides."""

    text: str = ""
    action: Callable[[], None] | None = None
    checked: bool | None = None
    children: Sequence["Item"] = ()
    # What a plain click on the icon does, where that does not open the menu.
    default: bool = False

    @property
    def enabled(self) -> bool:
        return bool(self.action or self.children)


SEPARATOR = Item()
