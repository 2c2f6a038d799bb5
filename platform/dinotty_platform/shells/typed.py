"""Runs a job in a POSIX shell that has no injector, and may be across ssh, by typing alone."""

import re

from dinotty_platform.shells.base import SECRET_FIELD, Job

# A typed line holds 1024 bytes on macOS and in BusyBox, and one byte may take four to write.
_CHUNK = 160
_UNSAFE = re.compile(rb"[^ -~]|[!%'\\]|^-")


def keys_for(job: Job, secret: str) -> bytes:
    """The keys that run the job between a C and a D mark. Raises ValueError if it cannot be."""
    command = job.command
    if "\0" in command:
        raise ValueError("a shell command cannot hold a NUL character")
    mark = f"printf '\\033]133;%s;{SECRET_FIELD}={secret}\\033\\\\'"
    return (
        f' __dt=command; [ -z "${{ZSH_VERSION-}}" ] || __dt=builtin; {mark} "C;job={job.number}"; '
        f'$__dt eval "$(printf {_format(command)})"; {mark} "D;$?"\n'
    ).encode()


def _format(text: str) -> str:
    data = text.encode()
    chunks = (data[start : start + _CHUNK] for start in range(0, len(data), _CHUNK))
    escaped = (_UNSAFE.sub(lambda byte: b"\\%03o" % byte[0][0], chunk) for chunk in chunks)
    return "'" + "'\\\n'".join(chunk.decode() for chunk in escaped) + "'"
