"""Whose program is at the other end of a loopback TCP connection, where the system tells."""

import os
import sys
from contextlib import suppress


def is_another_users(peer_port: int, own_port: int) -> bool:
    """Whether it is known to be neither this user's nor root's. Blocks while it looks."""
    if sys.platform == "linux":
        ends = f":{peer_port:04X}", f":{own_port:04X}"
        for table in ("/proc/net/tcp", "/proc/net/tcp6"):
            with suppress(OSError), open(table) as rows:
                for row in rows:
                    _, local, remote, _, _, _, _, uid, *_ = row.split()
                    if (local[-5:], remote[-5:]) == ends and int(uid) not in (os.geteuid(), 0):
                        return True
    return False
