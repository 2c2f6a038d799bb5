"""Inputs with the screen that xterm showed after each."""

import pytest

from tests.harness.programs import shared
from tests.harness.terminal import Probe

CASES = sorted(shared("cases/screens").glob("*.in"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_the_screen_is_the_one_that_xterm_shows(case):
    output = case.read_bytes().replace(b"\n", b"\r\n")
    expected = [row.rstrip() for row in case.with_suffix(".text").read_text("utf-8").splitlines()]
    terminal = Probe(80, 25, output=output)
    assert terminal.screen() == expected
    assert Probe(80, 25).write(output, piece=7).screen() == expected
    assert Probe(80, 25, output=terminal.dump()).screen() == expected
