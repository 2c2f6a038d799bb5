"""Who this user is, and who owns an object. On ctypes, as pywin32 would slow the CLI's start."""

# ruff: noqa: E402

import sys

assert sys.platform == "win32"

import ctypes
from ctypes import byref, c_ulong, c_void_p, c_wchar_p

CURRENT_PROCESS_TOKEN = c_void_p(-4)
TOKEN_USER = 1
SE_KERNEL_OBJECT = 6
OWNER_SECURITY_INFORMATION = 1
# In pointers: room for a TOKEN_USER, which begins with the address of the SID that follows it.
TOKEN_USER_LENGTH = 32

_advapi32 = ctypes.WinDLL("advapi32", use_last_error=True)
_free = ctypes.WinDLL("kernel32").LocalFree


def current_user() -> str:
    """The user's SID. An elevated process has the same one."""
    user = (c_void_p * TOKEN_USER_LENGTH)()
    if not _advapi32.GetTokenInformation(
        CURRENT_PROCESS_TOKEN, TOKEN_USER, user, ctypes.sizeof(user), byref(c_ulong())
    ):
        raise ctypes.WinError(ctypes.get_last_error())
    return _sid_text(c_void_p(user[0]))


def owner_of(handle: int) -> str:
    """The SID of a kernel object's owner, which an ordinary user cannot set to another's."""
    owner, descriptor = c_void_p(), c_void_p()
    wanted = (c_void_p(handle), SE_KERNEL_OBJECT, OWNER_SECURITY_INFORMATION)
    if error := _advapi32.GetSecurityInfo(
        *wanted, byref(owner), None, None, None, byref(descriptor)
    ):
        raise ctypes.WinError(error)
    try:
        return _sid_text(owner)
    finally:
        _free(descriptor)


def _sid_text(sid: c_void_p) -> str:
    text = c_wchar_p()
    if not _advapi32.ConvertSidToStringSidW(sid, byref(text)):
        raise ctypes.WinError(ctypes.get_last_error())
    try:
        return str(text.value)
    finally:
        _free(text)
