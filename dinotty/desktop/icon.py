"""Draws the icon: a prompt on a tile, green while the Open API is on and grey while it is off."""

from functools import cache

from PIL import Image, ImageDraw

ON, OFF, WAITING = "#1f9d6b", "#5b6270", "#ffb224"
# Shapes are laid out on a grid of this many units, and drawn large to be smoothed by shrinking.
_GRID = 64
_OVERSAMPLING = 4


@cache
def draw_icon(size: int, *, on: bool = True, waiting: bool = False) -> Image.Image:
    """`waiting` adds a dot: some command wants input."""
    unit = size * _OVERSAMPLING / _GRID
    image = Image.new("RGBA", (size * _OVERSAMPLING,) * 2)
    draw = ImageDraw.Draw(image)

    def stroke(*points: tuple[int, int]) -> None:
        scaled = [(x * unit, y * unit) for x, y in points]
        draw.line(scaled, "white", round(7 * unit))
        for point in scaled:
            draw.circle(point, 3.5 * unit, "white")

    draw.rounded_rectangle((0, 0, *image.size), 12 * unit, ON if on else OFF)
    stroke((15, 20), (28, 32), (15, 44))
    # The cursor shows only when on, so that the state does not rest on colour alone.
    if on:
        stroke((35, 45), (49, 45))
    if waiting:
        draw.circle((49 * unit, 15 * unit), 13 * unit, WAITING)
    return image.resize((size, size), Image.Resampling.LANCZOS)
