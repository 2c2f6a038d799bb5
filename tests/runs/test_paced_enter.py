"""A script's text and Enter submit, also in a program that takes fast keys for a paste."""

import pytest

from tests.harness.systems import posix_only
from tests.harness.waiters import python

pytestmark = posix_only

# As in Codex's composer, an Enter within 120 ms of other keys is a line break.
COMPOSER = r"""
import os, time, tty
tty.setcbreak(0)
os.write(1, b"\33[?2004hchat> ")
text, last = b"", 0
while key := os.read(0, 1):
    is_fast, last = time.monotonic() - last < 0.12, time.monotonic()
    if key in b"\r\n" and not is_fast:
        os.write(1, b"\nsubmitted %r\nchat> " % text)
        text = b""
    else:
        text += key
        os.write(1, key)
"""


@pytest.mark.parametrize(
    "calls",
    [
        [("pane.send", {"command": "hello"})],
        [("pane.type", {"text": "hello", "keys": ["Enter"]})],
        [("pane.type", {"text": "hello"}), ("pane.type", {"keys": ["Enter"]})],
    ],
)
def test_two_messages_are_submitted_one_after_the_other(module_daemon, bash, call, calls):
    call("pane.run", command=python(COMPOSER), returnOnInput=True)
    for method, fields in calls * 2:
        call(method, **fields)
    module_daemon.until(lambda: module_daemon.screen(bash).count("submitted b'hello'") == 2)
