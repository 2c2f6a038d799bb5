"""Carries a plan out on macOS, with Seatbelt. The policy can be written on any system."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path

from dinotty_platform.sandbox.plan import Plan

# `network*` on a path is about the Unix sockets there.
_RULES = {
    "write": "(allow file-read* file-write* network* (subpath {0}))",
    "read": "(allow file-read* (subpath {0})) (deny file-write* (subpath {0}))",
    "hide": "(deny file-read* file-write* network* (subpath {0}))",
}
# Seatbelt cannot put one folder in the place of another.
_RULES |= {"private": _RULES["hide"], "copy": _RULES["read"]}
# A folder cannot be renamed or removed, though what is in it can.
_PIN = "(deny file-write-unlink (literal {0}))"
# The way to a pane's own folder leads through Dinotty's hidden home.
_PASS_THROUGH = "(allow file-read-metadata (literal {0}))"
_NETWORK = """
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip "*:*"))
(allow mach-lookup (global-name
  "com.apple.SystemConfiguration.DNSConfiguration" "com.apple.SystemConfiguration.configd"
  "com.apple.networkd" "com.apple.trustd" "com.apple.trustd.agent"))
"""


def temporary_folder() -> str:
    return os.path.realpath(tempfile.mkdtemp(prefix="dinotty-sandbox-", dir="/tmp"))


def options(plan: Plan, terminal: str) -> list[str]:
    """For `sandbox-exec`. Paths are parameters, so that none is ever read as part of the policy."""
    writable = [path for path, access in plan.in_order() if access == "write"]
    above = {folder for path in writable for folder in path.parents}
    rules = [
        *((_RULES[access], path) for path, access in plan.in_order()),
        *((_PIN, path) for path in sorted({*writable, *plan.pinned()})),
        *((_PASS_THROUGH, path) for path in sorted(above) if plan.access(path) == "hide"),
    ]
    lines = [(files("dinotty_platform.sandbox") / "seatbelt.sb").read_text(encoding="utf-8")]
    lines += [_NETWORK] if plan.network else []
    lines += (rule.format(f'(param "P{number}")') for number, (rule, _) in enumerate(rules))
    parameters = (f"-DP{number}={path}" for number, (_, path) in enumerate(rules))
    return ["-p", "\n".join(lines), f"-DTERMINAL={terminal}", *parameters]


def execute(tool: str, plan: Plan, argv: Sequence[str], env: Mapping[str, str], cwd: str) -> None:
    plan.rules[Path(env["TMPDIR"])] = "write"
    terminal = os.ttyname(0) if os.isatty(0) else os.devnull  # type: ignore[attr-defined, unused-ignore]
    os.chdir(cwd)
    # Being a system program, sandbox-exec takes no library from the variables.
    os.execve(tool, [tool, *options(plan, terminal), "--", *argv], env)
