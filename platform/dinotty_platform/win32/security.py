"""Security descriptors that admit the current user and nobody else."""

# ruff: noqa: E402

import sys

assert sys.platform == "win32"

from typing import Any

import win32security

from dinotty_platform.win32.identity import current_user


def owner_only(*, inheritable: bool = False) -> Any:
    """SECURITY_ATTRIBUTES for a new object. `inheritable` extends them to a folder's contents."""
    # The owner is named because an elevated process would give the object to Administrators.
    # `P` keeps out the entries of the parent folder.
    user, flags = current_user(), "OICI" if inheritable else ""
    attributes: Any = win32security.SECURITY_ATTRIBUTES()
    attributes.bInheritHandle = False
    attributes.SECURITY_DESCRIPTOR = (
        win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
            f"O:{user}D:P(A;{flags};FA;;;{user})", win32security.SDDL_REVISION_1
        )
    )
    return attributes


def restrict_to_owner(path: str, *, inheritable: bool = False) -> None:
    """Replace the ACL of an existing file or folder."""
    win32security.SetNamedSecurityInfo(
        path,
        win32security.SE_FILE_OBJECT,
        win32security.DACL_SECURITY_INFORMATION | win32security.PROTECTED_DACL_SECURITY_INFORMATION,
        None,
        None,
        owner_only(inheritable=inheritable).SECURITY_DESCRIPTOR.GetSecurityDescriptorDacl(),
        None,
    )
