"""The audit log's lines, its rotation, and reading it back."""

import json

import pytest

from dinotty.access import audit
from dinotty.access.audit import AuditLog
from dinotty.access.principal import Principal
from dinotty.errors import DinottyError

AGENT = Principal("agent", "token:1", "builder")


@pytest.fixture
def log(tmp_path):
    return AuditLog(tmp_path / "audit.log")


def numbers(entries):
    return [entry.details["n"] for entry in entries]


def test_a_command_cannot_forge_an_entry_or_reach_the_readers_terminal(log):
    command = 'x"}\n{"action": "forged"}\r\x1b[2J\x9b2J\u2028\u202e héllo'
    log.record(AGENT, "pane.run", "pane:1", {"command": command})
    (line,) = log.path.read_text("utf-8").splitlines()
    assert line.isprintable()
    assert "héllo" in line
    entry = json.loads(line)
    assert entry.pop("time").endswith("Z")
    assert entry == {
        "version": 1,
        "token_id": "token:1",
        "token_name": "builder",
        "action": "pane.run",
        "pane_id": "pane:1",
        "details": {"command": command},
    }


def test_rotation_bounds_the_files_and_keeps_the_newest_entries_in_order(log, monkeypatch):
    monkeypatch.setattr(audit, "ROTATE_AT", 1000)
    for n in range(200):
        log.record(AGENT, "pane.run", None, {"n": n})
    names = {path.name for path in log.path.parent.iterdir()}
    assert names - {"audit.log"} == {f"audit.log.{age}" for age in range(1, 6)}
    kept = numbers(log.recent(1000))
    assert 30 < len(kept) < 60
    assert kept == list(range(199, 199 - len(kept), -1))
    assert numbers(log.recent(12)) == kept[:12]


def test_half_a_line_left_by_a_power_cut_costs_no_other_entry(log):
    log.record(AGENT, "pane.run", None, {"n": 1})
    with log.path.open("ab") as file:
        file.write(b'{"version":1,"ti\xc3')
    AuditLog(log.path).record(AGENT, "pane.run", None, {"n": 2})
    assert numbers(log.recent(10)) == [2, 1]


def test_a_deleted_log_is_begun_again(log):
    log.record(AGENT, "pane.run", None, {"n": 1})
    log.path.unlink()
    assert log.recent(10) == []
    log.record(AGENT, "pane.run", None, {"n": 2})
    assert numbers(log.recent(10)) == [2]


def test_a_failed_write_is_an_error(log):
    log.path.mkdir()
    with pytest.raises(DinottyError, match="cannot write the audit log"):
        log.record(AGENT, "pane.run", None, {})
