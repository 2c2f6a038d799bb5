"""Runs with pipes in shells that have no hooks, whose streams travel over the terminal."""

import base64
import random
import shlex
import shutil

import pytest

from tests.harness.programs import need
from tests.harness.systems import posix_only

pytestmark = posix_only

BYTES = bytes(range(256)) + b"\n~.\r\n\x1b]133;D;0\x07\x1b[6n" + random.Random(1).randbytes(900_000)


def piped(seat, command, **fields):
    reply = seat.run(command, pipes=True, **fields)
    assert reply["method"] == "shell_integration", (reply, seat.screen())
    return reply["exit_code"], reply["stdout"], reply["stderr"]


def echoed(seat, data, command="tee /dev/stderr"):
    code, *outputs = piped(seat, command, stdin=base64.b64encode(data).decode(), encoding="base64")
    return code, [base64.b64decode(each) == data for each in outputs]


@pytest.mark.parametrize(
    "place", ["pane dash", "nested ash", "nested ksh", "nested zsh", "nested fish", "ssh bash"]
)
def test_pipes_are_as_exact_as_in_the_panes_own_shell(sit, place, tmp_path):
    seat = sit(place)
    assert echoed(seat, BYTES) == (0, [True, True])
    assert piped(seat, "echo out; echo err >&2; cat; exit 4") == (4, "out\n", "err\n")
    assert piped(seat, "sleep 0.2; cat /dev/stdin; cd /usr", stdin="late") == (0, "late", "")
    assert piped(seat, "pwd; printenv K", env={"K": "v"}) == (0, "/usr\nv\n", "")
    assert piped(seat, "echo hi", stdin="echo leaked\n" * 200_000) == (0, "hi\n", "")
    assert piped(seat, "sleep 20 & echo on", stdin="x")[:2] == (0, "on\n")
    code, out, err = piped(seat, "no-such-command")
    assert (code, out) == (127, "")
    assert "no-such-command" in err or "fish" in place
    assert seat.result("stty -a | grep -c -e -icanon -e '-echo '") == (1, "0\n")
    assert "5133" not in seat.screen()
    assert "leaked" not in seat.screen()


@pytest.mark.parametrize("place", ["pane dash", "nested bash", "nested zsh"])
def test_a_strict_script_and_its_exit_trap_write_to_the_pipes(sit, place):
    seat = sit(place)
    strict = "set -e; trap 'echo bye >&2' EXIT; head -n 1; false; echo no"
    assert piped(seat, strict, stdin="one\n") == (1, "one\n", "bye\n")
    assert piped(seat, "exec >/dev/null; echo lost") == (0, "", "")
    assert seat.result("case $- in *m*) echo jobs; esac") == (0, "jobs\n")


def test_a_path_without_base64_is_enough_and_nothing_is_left(sit, tmp_path):
    tools, scratch = tmp_path / "bin", tmp_path / "scratch"
    tools.mkdir(), scratch.mkdir()
    (tools / "tee").symlink_to(shutil.which("tee"))
    seat = sit("pane bash")
    seat.enter(shlex.join(["env", f"PATH={tools}", f"TMPDIR={scratch}", need("dash")]))
    assert echoed(seat, b"-" + BYTES[:100_000]) == (0, [True, True])
    assert not list(scratch.iterdir())


def test_a_job_that_writes_to_the_terminal_spoils_nothing(sit):
    seat = sit("nested bash")
    seat.result("while sleep 0.005; do echo noise; done & noisy=$!")
    assert echoed(seat, BYTES, "tee /dev/stderr; kill $noisy") == (0, [True, True])


@pytest.mark.parametrize("place", ["pane dash", "ssh bash"])
def test_ctrl_c_gets_past_unread_input_and_typing_does_not_spoil_it(sit, place):
    seat = sit(place)
    seat.wait(prompt=True)
    seat.type("echo $((6")
    seat.see("((6")
    began = seat.run("sh -c 'echo up; exec sleep 99'", stdin="echo leaked\n" * 400_000, until="up")
    seat.type(" * 7))")
    seat.daemon.ok("POST", f"/api/blocks/{began['block_id']}/interrupt", {"timeout": 30_000})
    assert seat.finish(began)["exit_code"] == 130
    seat.see_last_line("echo $((6 * 7))")
    assert seat.result("echo next") == (0, "next\n")
    assert "leaked" not in seat.screen()
