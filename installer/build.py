"""Freezes Dinotty into dist/dinotty/, and packages that for this system."""

import argparse
import importlib.util
import platform
import subprocess
import sys
from pathlib import Path

import packaging_steps

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
PACKAGERS = {
    "Linux": packaging_steps.linux,
    "Darwin": packaging_steps.macos,
    "Windows": packaging_steps.windows,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dist", type=Path, default=ROOT / "dist", help="where the results go")
    steps = parser.add_mutually_exclusive_group()
    steps.add_argument("--freeze-only", action="store_true", help="make no package")
    steps.add_argument("--package-only", choices=PACKAGERS, help="package what is already frozen")
    parser.add_argument("--quick", action="store_true", help="compress less, as for a test")
    options = parser.parse_args()
    dist = options.dist.resolve()
    if not options.package_only:
        if not all(map(importlib.util.find_spec, ("PyInstaller", "dinotty_platform"))):
            return subprocess.call([sys.executable, ROOT / "dev.py", "build", *sys.argv[1:]])
        freeze = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN"]
        places = ["--distpath", dist, "--workpath", ROOT / "build" / platform.system()]
        subprocess.run([*freeze, *places, HERE / "dinotty.spec"], cwd=HERE, check=True)
    if not options.freeze_only:
        print(PACKAGERS[options.package_only or platform.system()](dist, options.quick))
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"The build failed: {error}")
