"""A daemon of an earlier release, really installed, hands everything to this one."""

import io
import subprocess
import sys
import tarfile

import pytest

from tests.harness.cli import Cli
from tests.harness.daemon import until
from tests.harness.programs import REPOSITORY, need
from tests.harness.systems import posix_only

pytestmark = posix_only

# It wrote format 1 of checkpoints and snapshots, and format 2 of the audit log.
RELEASE = "2de0357"
WAIT = "head -n 1 > /dev/null"


@pytest.fixture(scope="module")
def old_site(tmp_path_factory):
    """That release's two packages, which run uncompiled with this environment's dependencies."""
    site = tmp_path_factory.mktemp("site")
    for tree, package in ((RELEASE, "dinotty"), (f"{RELEASE}:platform", "dinotty_platform")):
        command = [need("git"), "-C", REPOSITORY, "archive", tree, package]
        archive = subprocess.run(command, capture_output=True, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(site, filter="data")
    return site


def upgrade(daemon, how):
    del daemon.env["PYTHONPATH"]
    if how == "restart":
        daemon.hand_over(program=[need("env"), "-u", "PYTHONPATH", sys.executable, "-m", "dinotty"])
    else:
        daemon.crash()
        daemon.start()


def finish(daemon, pane, block, keys="\r"):
    daemon.type(pane, keys)
    return daemon.call("block.wait", {"block": block["block_id"], "timeout": 45_000})


@pytest.mark.parametrize("how", ["restart", "crash"])
def test_shells_blocks_tokens_and_files_come_through(make_daemon, old_site, how):
    config = "# Mine.\n[open_api]\nenabled = true\n"
    daemon = make_daemon(env={"PYTHONPATH": old_site}, config=config)
    assert daemon.request("GET", "/api/history").status == 404
    own = {"terminal:read": ["own"], "terminal:write": ["own"]}
    token = daemon.agent_token("read", "write", "create", name="old", scopes=own)
    pane = daemon.ok("POST", "/api/tabs", {"shell": "bash", "label": "a"}, token=token)["pane_id"]
    idle, nested, repl, closed = (
        daemon.open_pane(name) for name in ("zsh", "bash", "bash", "bash")
    )
    ended = daemon.run(pane, "seq 3; (exit 2)", token=token, run_key="k")
    running = daemon.run(pane, f"echo begun; {WAIT}; (exit 7)", token=token, until="begun\n")
    daemon.run(idle, "kept=yes")
    daemon.run(nested, need("dash"))
    inner = daemon.run(nested, f"kept=yes; echo begun; {WAIT}; (exit 4)", until="begun\n")
    daemon.run(repl, f"{sys.executable} -q")
    entry = daemon.run(repl, "kept = input('?'); print('end')", return_on_input=True)
    gone = daemon.run(closed, "echo gone")
    daemon.call("pane.close", {"pane": closed})

    def stored():
        panes = [daemon.call("pane.get", {"pane": each}) for each in ("a", idle, nested, repl)]
        panes = [(each["pane"], each["tab"], each["pid"], each["owner"]) for each in panes]
        tokens = [(each["id"], each["scopes"]) for each in daemon.call("token.list")["tokens"]]
        entries = daemon.call("audit.list")["entries"]
        audit = [(each["id"], each["details"], each["exitCode"]) for each in entries]
        return panes, tokens, audit, daemon.call("token.global"), daemon.screen(pane)

    before = stored()
    upgrade(daemon, how)
    assert stored() == before
    assert (daemon.home / "config.toml").read_text() == config
    assert "could not be carried over" not in daemon.log

    assert finish(daemon, pane, running)["exitCode"] == 7
    assert finish(daemon, nested, inner)["exitCode"] == 4
    assert daemon.run(nested, "echo $kept")["stdout"] == "yes\n"
    assert finish(daemon, repl, entry, "6\r")["stdout"].endswith("end\n")
    assert daemon.run(repl, "kept * 2")["stdout"] == "'66'\n"
    until(lambda: daemon.call("audit.list", {"limit": 1})["entries"][0]["exitCode"] == 7)
    recorded = daemon.ok("GET", "/api/history", token=token)["blocks"]
    assert [each["exit_code"] for each in recorded] == [7, 2]
    again = daemon.run(pane, "seq 3; (exit 2)", token=token, run_key="k", resumed=True)
    assert again["block_id"] == ended["block_id"]
    if how == "restart":
        assert again["stdout"] == "1\n2\n3\n"
        assert Cli(daemon).ok("block", "read", "--output", gone["block_id"]) == "gone\n"

    # The shell has the old hooks. It still marks what is typed, and a run is told what to do.
    typed = daemon.call("pane.type", {"pane": idle, "text": "echo $kept\r", "wait": True})
    assert typed["stdout"] == "yes\n"
    refused = daemon.request("POST", f"/api/sessions/{idle}/run", {"command": "true"})
    assert (refused.status, "needs a new shell" in refused.body["error"]) == (409, True)
    assert daemon.run(daemon.open_pane("bash"), "echo hi")["stdout"] == "hi\n"
    if how == "restart":  # From here on, only the files remember anything.
        daemon.restart()
        assert daemon.ok("GET", "/api/history", token=token)["blocks"] == recorded
