"""A daemon whose event loop refuses what libuv refuses on macOS.

There `uv__io_check_fd`, in src/unix/kqueue.c, gives EINVAL for a regular file, a folder, and a FIFO
that has a path.
"""

from tests.harness.guests import Seat
from tests.harness.programs import need
from tests.harness.systems import linux_only

STAND_IN = """
import errno, os, stat, uvloop

def refusing(watch):
    def checked(loop, file, *arguments):
        descriptor = file if isinstance(file, int) else file.fileno()
        mode = os.fstat(descriptor).st_mode
        has_path = os.readlink(f"/proc/self/fd/{descriptor}").startswith("/")
        if has_path and (stat.S_ISFIFO(mode) or stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            raise OSError(errno.EINVAL, "libuv does not watch this on macOS")
        return watch(loop, file, *arguments)
    return checked

for name in ("add_reader", "add_writer"):
    setattr(uvloop.Loop, name, refusing(getattr(uvloop.Loop, name)))
open(os.path.join(os.path.dirname(__file__), "loaded"), "w").close()
"""


@linux_only
def test_runs_with_pipes_and_variables_work(make_daemon, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(STAND_IN)
    daemon = make_daemon(env={"PYTHONPATH": str(tmp_path)})
    assert (tmp_path / "loaded").exists()
    for shell in ("bash", "zsh", "fish", "dash"):
        seat = Seat(daemon, daemon.open_pane(need(shell)))
        assert seat.result("cat; echo $K", stdin="in ", env={"K": "v"}) == (0, "in v\n")
