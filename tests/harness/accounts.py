"""A user with a password, who exists only in a mount namespace that a test makes."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.harness.programs import need

USER, UID = "trial", 61234


def with_trial_user(folder, password):
    """Words that run the command after them where USER exists, and may use sudo.

    The system's own account files stay as they are: copies are mounted over them.
    """
    if (
        os.name != "posix"
        or os.geteuid()
        or subprocess.run([need("unshare"), "-m", "true"]).returncode
    ):
        pytest.skip("only root can mount other account files")
    need("sudo")
    hashing = [need("openssl"), "passwd", "-6", "-stdin"]
    hashed = subprocess.check_output(hashing, input=password, text=True).strip()
    texts = {
        "passwd": Path("/etc/passwd").read_text() + f"{USER}:x:{UID}:{UID}::/:/bin/sh\n",
        "shadow": f"root:*:20000::::::\n{USER}:{hashed}:20000::::::\n",
        "sudoers": f"Defaults timestamp_timeout=0, !lecture, !syslog\n{USER} ALL=(ALL) ALL\n",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    (folder / "sudoers").chmod(0o440)
    mounts = (f"mount --bind {shlex.quote(str(folder / name))} /etc/{name}" for name in texts)
    return ["unshare", "-m", "sh", "-c", " && ".join([*mounts, 'exec "$@"']), "-"]
