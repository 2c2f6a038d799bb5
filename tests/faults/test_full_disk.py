"""A daemon whose home is on a small file system of its own, which then fills up."""

import json
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.harness.cli import Cli
from tests.harness.programs import need
from tests.harness.systems import linux_only

pytestmark = linux_only


@pytest.fixture
def cramped(make_daemon):
    """The mount is in a namespace of the daemon's own, and so goes away with it."""
    daemon = make_daemon(start=False)
    mount = 'mount -t tmpfs -o size=1m,mode=700 tmpfs "$DINOTTY_HOME" && exec "$@"'
    wrapper = [need("unshare"), "--map-root-user", "--mount", "sh", "-c", mount, "sh"]
    trial = subprocess.run([*wrapper, "true"], env=daemon.env, capture_output=True, text=True)
    if trial.returncode:
        pytest.skip(f"mounting is not allowed here: {trial.stderr.strip()}")
    daemon.wrapper = wrapper
    daemon.start()
    daemon.home = Path(f"/proc/{daemon.process.pid}/root{daemon.home}")
    daemon.address = str(daemon.home / Path(daemon.address).name)
    daemon.switch(True)
    return daemon


def fill(path):
    with suppress(OSError), path.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))


def test_a_full_disk_gives_errors_that_say_so_and_all_works_again_with_room(cramped):
    daemon = cramped
    pane, token = daemon.open_pane("bash"), daemon.agent_token("read", "write")
    daemon.run(pane, "true", token=token)
    # Unlike a short run it leaves no blank file, whose removal would make room later.
    daemon.run(pane, "true #".ljust(5000, "x"))
    daemon.call("history.list")  # It waits until those runs are recorded.
    files = {path: path.read_bytes() for path in daemon.home.rglob("*") if path.is_file()}
    fill(daemon.home / "filler")

    run = "POST", f"/api/sessions/{pane}/run", {"command": "touch made #".ljust(5000, "x")}
    for request, secret in [
        (run, daemon.token),
        (run, token),
        (("POST", "/api/tabs", {"shell": "bash"}), daemon.token),
        (("PUT", "/api/settings", {"port": 1}), daemon.token),
        (("POST", "/api/tokens", {"name": "other", "capabilities": []}), daemon.token),
    ]:
        reply = daemon.request(*request, token=secret)
        assert reply.status == 500, request
        assert "No space left" in reply.body["error"], request

    (daemon.home / "filler").unlink()
    assert {path: path.read_bytes() for path in daemon.home.rglob("*") if path.is_file()} == files
    assert daemon.run(pane, "test -e made", token=token)["exit_code"] == 1


def test_a_revocation_counts_at_once_and_is_saved_when_there_is_room(cramped):
    daemon, token = cramped, cramped.agent_token("read", name="leaked")
    fill(daemon.home / "filler")
    error = daemon.request("DELETE", "/api/tokens/leaked").body["error"]
    assert "revoked, but this could not be saved" in error
    assert daemon.request("GET", "/api/tabs", token=token).status == 401
    assert daemon.call("token.list")["tokens"] == []
    (daemon.home / "filler").unlink()
    daemon.until(lambda: not json.loads((daemon.home / "tokens.json").read_text())["tokens"])


def test_runs_and_a_restart_work_on_a_full_disk_and_history_catches_up(cramped):
    daemon, pane = cramped, cramped.open_pane("bash")
    daemon.run(pane, "kept=yes")
    daemon.call("history.list")
    fill(daemon.home / "filler")
    assert daemon.run(pane, "echo $kept", run_key="k")["stdout"] == "yes\n"
    assert [each["kind"] for each in daemon.call("history.list")["notices"]] == ["unwritable"]
    daemon.hand_over()
    assert daemon.call("daemon.status")["panes"] == 1
    (daemon.home / "filler").unlink()
    page = daemon.call("history.list")
    assert [each["command"] for each in page["blocks"]] == ["echo $kept", "kept=yes"]
    assert page["notices"] == []


def test_the_restart_verb_works_on_a_full_disk_with_no_pane(cramped):
    fill(cramped.home / "filler")
    assert "has taken over" in Cli(cramped).ok("restart", "--daemon", cramped.address)
