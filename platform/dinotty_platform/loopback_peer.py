"""Whose program is at the other end of a loopback TCP connection, where the system tells."""

import os
import sys
from contextlib import suppress

# Elsewhere `is_stranger` finds nobody.
CAN_TELL = sys.platform == "linux"

# States as Linux's tables give them.
_ESTABLISHED, _LISTENING = "01", "0A"


def is_stranger(peer_port: int, own_port: int) -> bool:
    """Whether it is neither this user's nor root's, or has hung up. Blocks while it looks."""
    if sys.platform == "linux":
        sockets = _sockets_of(own_port)
        theirs = {
            (state, uid)
            for port, other, state, uid in sockets
            if (port, other) == (peer_port, own_port)
        }
        if theirs:
            # A socket that has been closed is shown as root's.
            is_open = any(state == _ESTABLISHED for state, _ in theirs)
            return not is_open or any(uid not in (os.geteuid(), 0) for _, uid in theirs)
        # One that has been reset is not shown at all, but neither is a browser outside WSL.
        ours = {(other, state) for port, other, state, _ in sockets if port == own_port}
        return (0, _LISTENING) in ours and (peer_port, _ESTABLISHED) not in ours
    return False


def _sockets_of(port: int) -> list[tuple[int, int, str, int]]:
    """The local port, remote port, state and user of each socket with this port at either end."""
    sockets = []
    for table in ("/proc/net/tcp", "/proc/net/tcp6"):
        with suppress(OSError), open(table) as rows:
            for row in rows:
                if f":{port:04X} " in row:
                    _, local, remote, state, _, _, _, uid, *_ = row.split()
                    sockets.append((int(local[-4:], 16), int(remote[-4:], 16), state, int(uid)))
    return sockets
