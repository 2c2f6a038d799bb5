"""The Program Status Protocol (OSC 7501)."""

from base64 import b64encode

import pytest

from dinotty.terminal import ProgramStatus, StatusChanged
from tests.harness.terminal import Probe


def after(*reports):
    return Probe(output="".join(f"\x1b]7501;{report}\x1b\\" for report in reports))


def encoded(text):
    return b64encode(text.encode()).decode()


def test_a_report_is_read_and_announced_only_when_it_changes_something():
    report = f"state=blocked:kind=auth:app=ssh:progress=40:msg={encoded('Clé?').rstrip('=')}"
    terminal = after(report, report)
    assert terminal.program_status == ProgramStatus("blocked", "auth", "Clé?", "", "ssh", 40)
    assert terminal.notices == [StatusChanged()]


def test_a_report_replaces_its_whole_record_and_odd_pairs_are_skipped():
    terminal = after("state=blocked:app=a", "junk:x=1:state=done:kind=auth:progress=5:app=a b")
    assert terminal.program_status == ProgramStatus("done")


@pytest.mark.parametrize(
    "report",
    [
        "app=x",
        "state=sleeping",
        "state=done:id=a//b",
        "state=done:msg=a",
        f"state=done:msg={encoded(chr(27) + '[2J')}",
        f"state=done:msg={encoded('x' * 2049)}",
        f"state=done:title={encoded('x' * 193)}",
        "state=done" + ":a=b" * 1024,
    ],
    ids=lambda report: report[:24],
)
def test_a_bad_report_is_ignored_whole(report):
    assert after("state=idle", report).program_status == ProgramStatus("idle")


def test_a_blocked_child_outranks_the_root_and_takes_its_app():
    reports = ("state=blocked:id=a/b", "state=working:app=make", "state=working:id=ab")
    assert after(*reports).program_status == ProgramStatus("blocked", app="make", id="a/b")
    assert after(*reports, "state=clear:id=a").program_status.state == "working"
    assert after(*reports, "state=clear").program_status is None
    assert after(*reports).write("\x1bc").program_status is None


@pytest.mark.parametrize("state", ["idle", "working", "blocked", "done", "error"])
def test_only_done_and_error_outlive_their_program(state):
    terminal = after(f"state={state}")
    terminal.end_program()
    assert terminal.program_status == (ProgramStatus(state) if state in "done error" else None)


def test_the_oldest_record_gives_way():
    others = [f"state=idle:id={number}" for number in range(256)]
    assert after("state=blocked:id=old", *others).program_status.id == "255"
