"""Returns freed memory to the system, where the C library does not do that by itself."""

import sys


def release_free_memory() -> None:
    if sys.platform == "linux":
        import ctypes  # Not needed for a start.

        # Only glibc has it, and only glibc needs it.
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)
