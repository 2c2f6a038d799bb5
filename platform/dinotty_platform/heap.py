"""Returns freed memory to the system, where the C library does not do that by itself."""

import ctypes
import sys

# From glibc's <malloc.h>.
_M_ARENA_MAX = -8


def use_one_heap() -> None:
    """Otherwise threads get heaps of their own, which `release_free_memory` cannot shrink."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def release_free_memory() -> None:
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    """Other C libraries neither have these functions nor need them."""
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
