"""Tries in this machine's sh the pipes over a terminal that ssh sessions and `dinotty cp` use."""

import base64

from dinotty.client import Client
from dinotty.doctor.report import Finding
from dinotty.doctor.trial import Trial
from dinotty_platform.shells import find_shell

_NAME = "nested pipes"
_DATA = base64.b64encode(bytes(range(256)) * 40).decode()
_CURE = "Check that sh finds the POSIX tools on its PATH, and can write to $TMPDIR or /tmp."


def check_relay(trial: Trial) -> Finding:
    try:
        shell = find_shell("/bin/sh")
    except FileNotFoundError:
        return Finding(_NAME, "ok", "This system has no /bin/sh to try them in.")
    with Client(trial.address) as client:
        pane = client.open_pane(argv=[shell], env={"ENV": "", "HISTFILE": "/dev/null"})
        copied = pane.run(
            "set -e; command -p cat; false", stdin=_DATA, encoding="base64", timeout=trial.timeout()
        )
        survivor = pane.run("true", timeout=trial.timeout())
        pane.close()
    if (copied.stdout, copied.exit_code, survivor.exit_code) != (_DATA, 1, 0):
        detail = "A shell without hooks does not pass bytes exactly, or is lost at `set -e`."
        return Finding(_NAME, "warning", detail, _CURE)
    return Finding(
        _NAME, "ok", "A shell without hooks passes bytes exactly, and outlives `set -e`."
    )
