"""How PyInstaller freezes Dinotty. build.py runs this."""

import os
import platform
import plistlib
import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_all, collect_data_files, collect_submodules

HERE, WORK, SYSTEM = Path(CONF["specpath"]), Path(CONF["workpath"]), platform.system()
sys.path.append(str(HERE))

import licences  # noqa: E402
from compile_core import compile_core  # noqa: E402
from dinotty import __version__  # noqa: E402
from dinotty.desktop.icon import draw_icon  # noqa: E402
from dinotty_platform.autostart import LAUNCH_AGENT_LABEL  # noqa: E402

# Each program's script, and whether it has a console.
PROGRAMS = {"dinotty": ("entry", SYSTEM != "Darwin")}
if SYSTEM == "Windows":
    PROGRAMS |= {"dinottyw": ("entry", False), "dinotty-setup": ("setup_steps", True)}
# Windows locks the libraries of a holder that outlives an upgrade: each build has its own folder.
CONTENTS = f"_internal-{__version__}-{os.urandom(3).hex()}" if SYSTEM == "Windows" else "_internal"

# A checkout may also hold the terminal's extension for another system.
datas = collect_data_files("dinotty", excludes=["**/_core_*"])
datas += collect_data_files("dinotty_platform")
binaries = []
compile_core()
# The verb table names its modules in strings.
modules = collect_submodules("dinotty")
if SYSTEM == "Windows":
    # Without this OpenConsole.exe is left out, and every shell dies at once.
    winpty = collect_all("winpty", filter_submodules=lambda name: "tests" not in name)
    datas, binaries, modules = datas + winpty[0], winpty[1], modules + winpty[2]

scripts = {"entry": HERE / "entry.py", "setup_steps": HERE / "windows/setup_steps.py"}
analysis = Analysis(
    [scripts[name] for name in dict.fromkeys(script for script, _ in PROGRAMS.values())],
    pathex=[HERE.parent, HERE.parent / "platform"],
    binaries=binaries,
    datas=datas,
    hiddenimports=modules,
    # Libraries reach for these, but Dinotty never does. readline is also under the GPL.
    excludes=[
        *("readline", "tkinter", "gi", "numpy", "setuptools", "pkg_resources"),
        *("cython", "Cython"),  # only the uncompiled terminal needs them
        *("hypothesis", "mypy", "pytest", "pygments", "rich", "yaml", "PIL._avif", "PIL._webp"),
    ],
    # The LGPL asks that users can replace the libraries. The core's source names its extension.
    module_collection_mode=dict.fromkeys(
        ("pyte", "pystray", "Xlib", "dinotty.terminal.core"), "py"
    ),
)

notices = WORK / "THIRD-PARTY-LICENSES.txt"
notices.write_text(licences.notices(source for _, source, _ in analysis.binaries), "utf-8")
icon = WORK / "dinotty.png"
draw_icon(512).save(icon)
extras = [(each.name, str(each), "DATA") for each in (notices, icon)]

# These hooks import their libraries at every start, which would double the time of a CLI call.
# That of pkgutil has to stay, since the catalog finds its methods' modules with it.
SKIPPED_HOOKS = {"pyi_rth_inspect", "pyi_rth_multiprocessing"}
archive = PYZ(analysis.pure)
programs = [
    EXE(
        archive,
        [
            each
            for each in analysis.scripts
            if each[0] not in SKIPPED_HOOKS | (scripts.keys() - {script})
        ],
        exclude_binaries=True,
        contents_directory=CONTENTS,
        name=name,
        console=console,
        icon=None if SYSTEM == "Linux" else str(icon),
        codesign_identity=os.environ.get("APPLE_SIGNING_IDENTITY") or None,
        entitlements_file=str(HERE / "macos/entitlements.plist"),
    )
    for name, (script, console) in PROGRAMS.items()
]
folder = COLLECT(*programs, analysis.binaries, analysis.datas, extras, name="dinotty")

if SYSTEM == "Darwin":
    from PyInstaller.utils.osx import macosx_version_min

    libraries = [source for _, source, kind in analysis.binaries if kind != "SYMLINK"]
    oldest_system = max(map(macosx_version_min, libraries))
    BUNDLE(
        folder,
        name="Dinotty.app",
        icon=str(icon),
        version=__version__,
        bundle_identifier=LAUNCH_AGENT_LABEL,
        info_plist=plistlib.loads((HERE / "macos/Info.plist").read_bytes())
        | {"LSMinimumSystemVersion": ".".join(map(str, oldest_system))},
    )
