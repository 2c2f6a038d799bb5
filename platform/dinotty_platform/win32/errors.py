"""Turns pywin32's errors into the OSError kinds that callers know."""

# ruff: noqa: E402

import sys

assert sys.platform == "win32"

from collections.abc import Iterator
from contextlib import contextmanager

import pywintypes


@contextmanager
def os_errors(subject: object) -> Iterator[None]:
    """`subject` is the file or pipe that a failure is about."""
    try:
        yield
    except pywintypes.error as error:
        raise OSError(None, error.strerror, str(subject), error.winerror) from None
