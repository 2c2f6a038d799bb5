"""A blocking client of the Unix socket, on `_socket`: importing `socket` takes milliseconds."""

# ruff: noqa: E402

import sys

assert sys.platform != "win32"

import _socket
import errno
import os

Connection = _socket.socket


def connect(address: str) -> Connection:
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.connect(address)
        require_same_user(connection, address)
    except OSError:
        connection.close()
        raise
    return connection


def require_same_user(connection: Connection, address: str) -> None:
    if sys.platform == "darwin":
        # struct xucred {u_int version; uid_t uid; short ngroups; gid_t groups[16];}
        sol_local, local_peercred, size = 0, 1, 76
        credentials = connection.getsockopt(sol_local, local_peercred, size)
    else:
        # struct ucred {pid_t pid; uid_t uid; gid_t gid;}
        credentials = connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
    if int.from_bytes(credentials[4:8], sys.byteorder) != os.geteuid():
        raise PermissionError(errno.EACCES, "Another user is at the other end", address)
