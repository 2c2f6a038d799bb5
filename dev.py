"""Runs, tests, builds or checks Dinotty from a checkout.

    python dev.py run [ARGUMENTS]     the `dinotty` command
    python dev.py test [ARGUMENTS]    pytest
    python dev.py build [ARGUMENTS]   installer/build.py
    python dev.py check               ruff, mypy, import-linter, and Biome and tsc for the viewer
    python dev.py docs                writes docs/reference

The first use makes `.venv` from the lock files; later ones bring it up to date when they change.
`check` also needs Node.js, and installs its pinned tools into tools/viewer with npm.
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = Path(sysconfig.get_path("scripts", "venv", {"base": str(VENV)}))
PYTHON = str(PROGRAMS / "python")
OLDEST_PYTHON = (3, 11)
CHECKS = [
    ["ruff", "check"],
    ["ruff", "format", "--check"],
    *(["mypy", "--platform", system] for system in ("linux", "darwin", "win32")),
    ["lint-imports"],
]
VIEWER_TOOLS = ROOT / "tools/viewer"
# Programs of npm packages, by their path in node_modules.
VIEWER_CHECKS = [
    ["typescript/bin/tsc", "--project", str(VIEWER_TOOLS)],
    [
        *("@biomejs/biome/bin/biome", "lint", "--error-on-warnings"),
        *("--config-path", str(VIEWER_TOOLS), "dinotty/desktop/viewer"),
    ],
]


def install(lock: str) -> None:
    inputs = [ROOT / lock, ROOT / "pyproject.toml", ROOT / "hatch_build.py"]
    inputs += sorted(ROOT.glob("dinotty/terminal/core/*.py"))  # installing compiles these
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()
    stamp = VENV / f"{lock}.installed"
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing {lock} into {VENV}", file=sys.stderr)
    if not VENV.exists():
        # An older pip writes a dinotty launcher that imports re, which takes 5 ms.
        venv.create(VENV, with_pip=True, upgrade_deps=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "--requirement", lock, "--editable", "."], cwd=ROOT, check=True)
    # pip does this for every package but an editable one. It halves the time of a start.
    sources = ["dinotty", "platform"]
    subprocess.run([PYTHON, "-m", "compileall", "-q", *sources], cwd=ROOT, check=True)
    stamp.write_text(digest)


def check() -> "int | str":
    npm, modules = shutil.which("npm"), VIEWER_TOOLS / "node_modules"
    if npm is None:
        return "Checking the viewer's JavaScript needs Node.js 18 or newer, with npm."
    lock, stamp = (VIEWER_TOOLS / "package-lock.json").read_bytes(), modules / "lock.installed"
    if not stamp.exists() or stamp.read_bytes() != lock:
        subprocess.run([npm, "ci", "--ignore-scripts"], cwd=VIEWER_TOOLS, check=True)
        stamp.write_bytes(lock)
    commands = [[str(PROGRAMS / name), *rest] for name, *rest in CHECKS]
    commands += [["node", str(modules / path), *rest] for path, *rest in VIEWER_CHECKS]
    return max(abs(subprocess.call(command)) for command in commands)


def hand_over(program: str, *arguments: str) -> int:
    """Become the program, so that signals reach it; Windows can only wait for it."""
    command = [str(PROGRAMS / program), *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


def main(action: str = "", *arguments: str) -> "int | str":
    if sys.version_info[:2] < OLDEST_PYTHON:
        return "Dinotty needs Python 3.11 or newer."
    if action == "run":
        install("requirements.lock")
        return hand_over("dinotty", *arguments)
    if action not in ("test", "build", "check", "docs"):
        return __doc__
    install("requirements-dev.lock")
    if action == "build":
        return hand_over("python", str(ROOT / "installer/build.py"), *arguments)
    if action == "docs":
        return hand_over("python", str(ROOT / "docs/reference/generate.py"))
    os.chdir(ROOT)
    if action == "test":
        return hand_over("python", "-m", "pytest", *(arguments or ("--numprocesses", "3")))
    return check()


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except subprocess.CalledProcessError as error:
        sys.exit(f"Setting up failed: {error}")
