"""`dinotty cp`, and input that is cut short."""

import random
import signal
import subprocess

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dinotty.cli.cksum import Cksum
from tests.harness.cli import Cli, blocks, finish, pane_info
from tests.harness.daemon import until
from tests.harness.guests import Seat
from tests.harness.sshd import running_sshd
from tests.harness.systems import posix_only

pytestmark = posix_only

DATA = random.Random(3).randbytes(2_000_000)
COMMITS = "cat > t && mv t done"


@pytest.fixture(scope="module")
def dinotty(module_daemon):
    return Cli(module_daemon)


def pane_in(daemon, folder, nested=None):
    folder.mkdir()
    seat = Seat(daemon, daemon.open_pane("bash", cwd=folder))
    if nested:
        seat.enter(nested)
    return seat


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.lists(st.binary(max_size=400), max_size=4))
def test_the_checksum_is_that_of_cksum(pieces):
    checksum = Cksum()
    for piece in pieces:
        checksum.add(piece)
    printed = subprocess.run(["cksum"], input=b"".join(pieces), capture_output=True).stdout
    assert str(checksum).split() == printed.decode().split()


@pytest.mark.parametrize("nested", [None, "dash", "fish"])
def test_a_file_goes_both_ways_with_its_mode(dinotty, module_daemon, tmp_path, nested):
    seat = pane_in(module_daemon, tmp_path / "far", nested)
    name = "-it's \\\\ $a 東.sh"
    original, far, back = tmp_path / name, tmp_path / "far" / name, tmp_path / "back"
    original.write_bytes(DATA)
    original.chmod(0o700)
    assert dinotty.json("cp", original, f"{seat.pane}:")["bytes"] == len(DATA)
    dinotty.ok("cp", "--pane", seat.pane, f":{name}", back)
    for copy in (far, back):
        assert (copy.read_bytes() == DATA, copy.stat().st_mode & 0o777) == (True, 0o700)
    assert list(far.parent.iterdir()) == [far]


def test_a_target_keeps_its_mode_and_its_link(dinotty, module_daemon, tmp_path):
    seat = pane_in(module_daemon, tmp_path / "far")
    empty, real, link = tmp_path / "empty", tmp_path / "far/real", tmp_path / "far/link"
    empty.touch()
    link.symlink_to(real)
    for arguments in ((empty, f"{seat.pane}:link"), (f"{seat.pane}:../empty", link)):
        real.write_text("old")
        real.chmod(0o750)
        dinotty.ok("cp", *arguments)
        assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
            True,
            "",
            0o750,
        )


def test_a_copy_that_fails_names_the_cause_and_leaves_nothing(dinotty, module_daemon, tmp_path):
    seat = pane_in(module_daemon, tmp_path / "far", "dash")
    big, kept = tmp_path / "big", tmp_path / "far/kept"
    big.write_bytes(DATA)
    kept.write_text("old")
    assert "no file" in dinotty.fails(1, "cp", f"{seat.pane}:absent", tmp_path)
    assert "not a plain file" in dinotty.fails(1, "cp", f"{seat.pane}:/usr", tmp_path / "x")
    assert "no folder" in dinotty.fails(1, "cp", big, f"{seat.pane}:absent/")
    assert "absent" in dinotty.fails(2, "cp", tmp_path / "absent", f"{seat.pane}:")
    assert "exactly one" in dinotty.fails(2, "cp", big, kept)
    seat.run("ulimit -f 100")
    dinotty.fails(1, "cp", big, f"{seat.pane}:kept")
    assert (set(tmp_path.rglob("*")), kept.read_text()) == ({big, kept, kept.parent}, "old")


@pytest.mark.parametrize("end", ["connection", "interrupt"])
def test_a_copy_that_is_cut_off_leaves_no_part(dinotty, module_daemon, tmp_path, end):
    (tmp_path / "server").mkdir()
    with (big := tmp_path / "big").open("wb") as file:
        file.truncate(200_000_000)
    far = tmp_path / "far"
    with running_sshd(tmp_path / "server") as sshd:
        seat = pane_in(module_daemon, far, sshd.command("-t", "dash"))
        with dinotty.started("cp", big, f"{seat.pane}:{far}") as process:
            until(lambda: any(part.stat().st_size for part in far.iterdir()))
            (ssh,) = psutil.Process(pane_info(module_daemon, seat.pane)["pid"]).children()
            ssh.kill() if end == "connection" else process.send_signal(signal.SIGINT)
            status, _, err = finish(process)
        assert (status, "ssh has ended" in err) == (
            (1, True) if end == "connection" else (130, False)
        )
        until(lambda: not list(far.iterdir()), "the part to be removed")
        assert seat.result("echo next") == (0, "next\n")
        seat.close()


@pytest.mark.parametrize("nested", [None, "dash"])
@pytest.mark.parametrize("victim", ["client", "daemon", "pane"])
def test_input_that_is_cut_short_never_looks_whole(
    make_daemon, module_daemon, tmp_path, nested, victim
):
    daemon = make_daemon() if victim == "daemon" else module_daemon
    folder = tmp_path / "far"
    seat = pane_in(daemon, folder, nested)
    arguments = "run", "--pane", seat.pane, "--pipes", COMMITS
    with Cli(daemon).started(*arguments, stdin=subprocess.PIPE) as process:
        process.stdin.write(b"half")
        process.stdin.flush()
        until(lambda: (folder / "t").exists() and (folder / "t").read_text() == "half")
        if victim == "pane":
            seat.close()
        elif victim == "client":
            process.send_signal(signal.SIGKILL)
        else:
            daemon.crash()
            daemon.start()
        process.wait()
    if victim != "pane":
        assert seat.result("echo next") == (0, "next\n")
        assert blocks(daemon, seat.pane)[1]["exitCode"] in (130, None)
    assert not (folder / "done").exists()
