"""The client for a program that must start quickly.

`connect(address)` returns a `Connection`, with a socket's `sendall`, `recv`, `settimeout` and
`close`. It raises FileNotFoundError or ConnectionRefusedError if nothing listens there, and
PermissionError if another user does.
"""

import sys

if sys.platform == "win32":
    from dinotty_platform.local_socket.pipe_client import Connection, connect
else:
    from dinotty_platform.local_socket.unix_client import Connection, connect

__all__ = ["Connection", "connect"]
