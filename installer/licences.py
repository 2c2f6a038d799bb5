"""Gathers the licences of all that a frozen build carries."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]
_LICENCE_FILE = re.compile(r"(?i)(licen[cs]e|copying|notice)(?!.*\.pyc?$)")

PREFACE = """\
Dinotty carries the software below, each under its own licence, whose text follows.

pyte, pystray and python-xlib are under the GNU Lesser General Public License. They are included
unchanged, as Python source in this program's folder, where you may replace them.
"""


def notices(libraries: Iterable[str]) -> str:
    """`libraries` are the paths of the shared libraries that were taken from this system."""
    python = next(
        path
        for folder in (sysconfig.get_path("stdlib"), sys.base_prefix)
        for path in Path(folder).glob("LICENSE*.txt")
    )
    sections = {f"Python {sys.version.split()[0]}": [python]}
    sections["xterm.js"] = sorted((ROOT / "dinotty/desktop/viewer/vendor").glob("*LICENSE*"))
    texts = {title: list(map(_read, paths)) for title, paths in sections.items()}
    for distribution in _distributions():
        texts[f"{distribution.name} {distribution.version}"] = _licences_of(distribution)
    for package in _system_packages(libraries):
        texts[package] = [_read(Path("/usr/share/doc", package, "copyright"))]
    if missing := [title for title, found in texts.items() if not found]:
        raise FileNotFoundError(f"no licence was found for {', '.join(missing)}")
    rule = "=" * 79
    parts = [f"{rule}\n{title}\n{rule}\n\n" + "\n".join(found) for title, found in texts.items()]
    return "\n".join([PREFACE, *parts])


def _distributions() -> list[metadata.Distribution]:
    locked = map(Requirement, (ROOT / "requirements.lock").read_text().splitlines())
    names = [each.name for each in locked if each.marker is None or each.marker.evaluate()]
    # Its bootloader is the program that starts.
    return [metadata.distribution(name) for name in [*names, "pyinstaller"]]


def _licences_of(distribution: metadata.Distribution) -> list[str]:
    files = [each for each in distribution.files or () if _LICENCE_FILE.match(each.name)]
    if files:
        return [_read(Path(each.locate())) for each in files]
    fields = ("License-Expression", "License", "Author", "Author-email")
    stated = [
        f"{name}: {text}" for name in fields for text in distribution.metadata.get_all(name, [])
    ]
    return stated if any(line.startswith("License") for line in stated) else []


def _system_packages(libraries: Iterable[str]) -> list[str]:
    """On Debian and Ubuntu, where Python uses the system's OpenSSL, zlib and the like."""
    own = (sys.prefix, sys.base_prefix)
    patterns = [f"*/{Path(path).name}" for path in libraries if not path.startswith(own)]
    if not (patterns and shutil.which("dpkg-query")):
        return []
    listed = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True)
    return sorted(set(re.findall(r"(?m)^([^:\s]+):\S+: /(?:usr/)?lib/", listed.stdout)))


def _read(path: Path) -> str:
    return path.read_text("utf-8", "replace")
