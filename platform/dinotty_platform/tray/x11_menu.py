"""A pop-up menu on bare X11, for mouse and keyboard. A submenu takes its parent's place."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

from PIL import Image, ImageDraw, ImageFont
from Xlib import XK, X
from Xlib.display import Display

from dinotty_platform.tray.base import SEPARATOR, Item

# In pixels on a screen of ordinary density.
ROW, GAP, MARGIN, INDENT, FONT_SIZE = 28, 9, 5, 32, 14
_PAPER, _INK, _FAINT, _RULE, _CHOSEN = "#22262e", "#eceff4", "#98a0ae", "#3c424e", "#2f6f57"
_BACK = Item("Back", lambda: None)
_POINTER = X.ButtonPressMask | X.ButtonReleaseMask | X.PointerMotionMask
_STEPS = {XK.XK_Down: 1, XK.XK_Up: -1}


def pop_up(items: Sequence[Item], x: int, y: int) -> Item | None:
    """Show the menu at a point of the screen, until a line with an action is chosen, or none."""
    with closing(Display()) as display:
        popup = _Popup(display, x, y)
        trail = [items]
        while chosen := popup.choose([_BACK, SEPARATOR, *trail[-1]] if trail[1:] else items):
            if chosen is _BACK:
                trail.pop()
            elif chosen.children:
                trail.append(chosen.children)
            else:
                break
        return chosen


class _Popup:
    def __init__(self, display: Any, x: int, y: int) -> None:
        self._display = display
        self._screen = screen = display.screen()
        self._anchor = x, y
        self._scale = max(screen.height_in_pixels // 1000, 1)
        self._font = ImageFont.load_default(FONT_SIZE * self._scale)
        self._window = screen.root.create_window(
            x, y, 1, 1, 0, screen.root_depth, override_redirect=True, event_mask=X.ExposureMask
        )
        self._window.set_wm_name("Dinotty menu")
        self._gc = self._window.create_gc()
        self._window.map()
        self._window.grab_pointer(
            False, _POINTER, X.GrabModeAsync, X.GrabModeAsync, X.NONE, X.NONE, X.CurrentTime
        )
        self._window.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)

    def choose(self, items: Sequence[Item]) -> Item | None:
        tops = [MARGIN * self._scale]
        for item in items:
            tops.append(tops[-1] + (ROW if item.text else GAP) * self._scale)
        text_width = max(self._font.getlength(item.text) for item in items)
        size = round(text_width) + 2 * INDENT * self._scale, tops[-1] + MARGIN * self._scale
        self._place(*size)
        usable = [index for index, item in enumerate(items) if item.enabled]
        current = None
        while True:
            self._window.put_pil_image(self._gc, 0, 0, self._picture(items, tops, size, current))
            event = self._display.next_event()
            if event.type == X.KeyPress:
                key = self._display.keycode_to_keysym(event.detail, 0)
                if step := _STEPS.get(key):
                    place = min(-step, 0) if current is None else usable.index(current)
                    current = usable[(place + step) % len(usable)]
                elif key == XK.XK_Escape:
                    return None
                elif key == XK.XK_Left and items[0] is _BACK:
                    return _BACK
                elif key in (XK.XK_Return, XK.XK_space) and current is not None:
                    return items[current]
            elif event.type in (X.MotionNotify, X.ButtonRelease):
                inside = 0 <= event.event_x < size[0] and 0 <= event.event_y < size[1]
                under = [n for n in usable if inside and tops[n] <= event.event_y < tops[n + 1]]
                current = under[0] if under else None
                clicked = event.type == X.ButtonRelease and event.detail in (X.Button1, X.Button3)
                if clicked and (under or not inside):
                    return items[under[0]] if under else None

    def _place(self, width: int, height: int) -> None:
        """Beside the point, on the side that has room, and never under the pointer."""
        x, y = self._anchor
        left = x + 1 if x + width < self._screen.width_in_pixels else x - width
        top = y + 1 if y + height < self._screen.height_in_pixels else y - height
        self._window.configure(x=max(left, 0), y=max(top, 0), width=width, height=height)

    def _picture(
        self, items: Sequence[Item], tops: list[int], size: tuple[int, int], current: int | None
    ) -> Image.Image:
        picture = Image.new("RGB", size, _PAPER)
        draw, unit, width = ImageDraw.Draw(picture), self._scale, size[0]
        draw.rectangle((0, 0, width - 1, size[1] - 1), outline=_RULE)

        def stroke(x: int, y: int, *offsets: tuple[int, int]) -> None:
            draw.line([(x + dx * unit, y + dy * unit) for dx, dy in offsets], _INK, 2 * unit)

        for index, item in enumerate(items):
            middle = (tops[index] + tops[index + 1]) // 2
            if index == current:
                box = MARGIN * unit, tops[index], width - MARGIN * unit, tops[index + 1]
                draw.rounded_rectangle(box, 4 * unit, _CHOSEN)
            if not item.text:
                draw.line((0, middle, width, middle), _RULE)
            colour = _INK if item.enabled else _FAINT
            draw.text((INDENT * unit, middle), item.text, colour, self._font, "lm")
            if item.checked:
                stroke(17 * unit, middle, (-5, 0), (-2, 4), (5, -4))
            if item is _BACK:
                stroke(17 * unit, middle, (2, -4), (-2, 0), (2, 4))
            if item.children:
                stroke(width - 17 * unit, middle, (-2, -4), (2, 0), (-2, 4))
        return picture
