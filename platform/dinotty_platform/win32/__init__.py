"""Win32 facilities that several parts of the Windows side share."""
