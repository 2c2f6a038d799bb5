"""What a viewer tells the daemon of itself, and of the person's keys."""

from typing import Annotated

from msgspec import Struct

from dinotty.protocol.base import Count, OnPane, Request, about

Colour = Annotated[str, about("`#rrggbb`.", pattern=r"^#[0-9a-fA-F]{6}$", max_length=7)]


class SetColours(Request):
    foreground: Colour
    background: Colour
    cursor: Colour


class PersonInput(OnPane, kw_only=True):
    typist: Annotated[str, about("A unique name for one page's input to one pane.", max_length=64)]
    number: Annotated[Count, about("It grows with each piece. One that was typed is skipped.")]
    follows: Annotated[bool, about("Type nothing unless the number before was typed.")] = False
    text: str
    paste: Annotated[bool, about("Give the text as a paste, bracketed if the program asks.")] = (
        False
    )
    is_answer: Annotated[bool, about("The pane showed a question when this was pasted.")] = False
    may_run: Annotated[bool, about("Paste it even where a line end would act as Enter.")] = False


class InputTaken(Struct):
    """Whether the text has been typed, by this call or by an earlier one with its number."""

    typed: bool
