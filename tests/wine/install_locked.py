"""Installs a lock file's Windows packages into a Windows Python, from Linux.

pip can fetch another platform's wheels, but would evaluate the markers for this one.
"""

import re
import subprocess
import sys
from pathlib import Path

from pip._vendor.packaging.requirements import Requirement


def windows_requirements(lock, version):
    windows = {
        "os_name": "nt",
        "sys_platform": "win32",
        "platform_system": "Windows",
        "platform_machine": "AMD64",
        "python_version": version,
        "python_full_version": f"{version}.0",
    }
    for line in re.findall(r"^\w[^#\\\n]*", lock, re.MULTILINE):
        requirement = Requirement(line.strip())
        if requirement.marker is None or requirement.marker.evaluate(windows):
            yield f"{requirement.name}{requirement.specifier}"


def main(lock, python):
    version = "3." + next(python.glob("python3[0-9][0-9].dll")).stem.removeprefix("python3")
    options = ["-qq", "--upgrade", "--no-deps", "--no-compile", "--only-binary=:all:"]
    options += ["--platform=win_amd64", f"--python-version={version}"]
    options += ["--ignore-requires-python"]  # pip would hold it against its own interpreter.
    options += [f"--target={python / 'Lib' / 'site-packages'}"]
    requirements = windows_requirements(lock.read_text("utf-8"), version)
    subprocess.run([sys.executable, "-m", "pip", "install", *options, *requirements], check=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
