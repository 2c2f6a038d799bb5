"""Wraps a frozen build for each system. Each function returns the path of its package.

With `quick` the package is compressed less, and is otherwise the same.
"""

import os
import platform
import runpy
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
VERSION: str = runpy.run_path(str(HERE.parent / "dinotty/__init__.py"))["__version__"]
TIMESTAMP_SERVER = "http://timestamp.digicert.com"


def linux(dist: Path, quick: bool) -> Path:
    package = dist / f"dinotty-{VERSION}-linux-{platform.machine()}.tar.gz"

    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = 0
        member.uname = member.gname = ""
        return member

    with tarfile.open(package, "w:gz", compresslevel=1 if quick else 6) as archive:
        archive.add(dist / "dinotty", "dinotty", filter=anonymous)
        for extra in (HERE / "linux").iterdir():
            archive.add(extra, f"dinotty/{extra.name}", filter=anonymous)
    return package


def macos(dist: Path, quick: bool) -> Path:
    """The app is signed as it is frozen. APPLE_NOTARY_PROFILE names credentials for notarytool."""
    package = dist / f"Dinotty-{VERSION}-macos-{platform.machine()}.dmg"
    with tempfile.TemporaryDirectory() as folder:
        _run("ditto", dist / "Dinotty.app", Path(folder, "Dinotty.app"))
        Path(folder, "Applications").symlink_to("/Applications")
        shutil.copy(HERE / "macos/add-to-path.command", Path(folder, "Add dinotty to PATH.command"))
        image = ["-volname", "Dinotty", "-format", "UDRO" if quick else "UDZO"]
        _run("hdiutil", "create", "-ov", *image, "-srcfolder", folder, package)
    if identity := os.environ.get("APPLE_SIGNING_IDENTITY"):
        _run("codesign", "--sign", identity, "--timestamp", package)
    if profile := os.environ.get("APPLE_NOTARY_PROFILE"):
        _run("xcrun", "notarytool", "submit", package, "--keychain-profile", profile, "--wait")
        _run("xcrun", "stapler", "staple", package)
    return package


def windows(dist: Path, quick: bool) -> Path:
    """WINDOWS_SIGNING_THUMBPRINT names a certificate in the user's store, for signtool."""
    package = dist / f"Dinotty-{VERSION}-windows-setup.exe"
    _sign(*(dist / "dinotty").glob("*.exe"))
    [contents] = (dist / "dinotty").glob("_internal-*")
    values = {"VERSION": VERSION, "SOURCE": contents.parent, "OUTPUT": package}
    values |= {"CONTENTS": contents.name, "COMPRESSOR": "zlib" if quick else "lzma"}
    defines = [f"-D{name}={value}" for name, value in values.items()]
    _run("makensis", "-V2", "-WX", *defines, HERE / "windows/dinotty.nsi")
    _sign(package)
    return package


def _sign(*programs: Path) -> None:
    if thumbprint := os.environ.get("WINDOWS_SIGNING_THUMBPRINT"):
        stamp = ["/tr", TIMESTAMP_SERVER, "/td", "sha256"]
        _run("signtool", "sign", "/sha1", thumbprint, "/fd", "sha256", *stamp, *programs)


def _run(program: str, *arguments: str | Path) -> None:
    if shutil.which(program) is None:
        raise FileNotFoundError(f"{program} is not on PATH")
    subprocess.run([program, *arguments], check=True)
