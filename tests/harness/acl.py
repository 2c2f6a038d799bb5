"""Tells whether a file is closed to other users, by its mode or by its ACL."""

import os

from tests.harness.systems import WINDOWS, WINE

LOCAL_SYSTEM = "S-1-5-18"


def admitted(descriptor):
    """The SIDs that a Windows security descriptor names."""
    import win32security

    acl = descriptor.GetSecurityDescriptorDacl()
    entries = map(acl.GetAce, range(acl.GetAceCount()))
    return {win32security.ConvertSidToStringSid(entry[-1]) for entry in entries}


def is_owner_only(path):
    if not WINDOWS:
        return os.stat(path).st_mode & 0o077 == 0
    import win32security

    from dinotty_platform.win32.identity import current_user

    descriptor = win32security.GetFileSecurity(str(path), win32security.DACL_SECURITY_INFORMATION)
    # Wine keeps an ACL as a mode, and makes one up from it that always has the system's entry.
    return admitted(descriptor) - ({LOCAL_SYSTEM} if WINE else set()) == {current_user()}
