"""Marks for tests that apply to some operating systems only."""

import ctypes
import sys

import pytest

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")

posix_only = pytest.mark.skipif(WINDOWS, reason="applies to Linux and macOS only")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="applies to Linux only")
windows_only = pytest.mark.skipif(not WINDOWS, reason="applies to Windows only")


def not_under_wine(reason):
    return pytest.mark.skipif(WINE, reason=f"Wine {reason}")
