"""Makes the tray's process behave as a menu bar app, which pystray leaves undone."""

# ruff: noqa: E402

import sys

assert sys.platform == "darwin"

from collections.abc import Callable

import AppKit  # type: ignore[import-not-found]


class DinottyAppDelegate(AppKit.NSObject):  # type: ignore[misc]
    on_reopen: Callable[[], None]
    activity: object

    def applicationShouldHandleReopen_hasVisibleWindows_(self, app: object, visible: bool) -> bool:
        self.on_reopen()
        return False


def become_menu_bar_app(on_reopen: Callable[[], None]) -> object:
    """Opening an app that runs starts no process, but sends it an event, which calls `on_reopen`.

    The caller must keep the result, as the application's reference to its delegate is weak.
    """
    app = AppKit.NSApplication.sharedApplication()
    # Outside our own bundle, Python's would put an icon in the Dock.
    app.setActivationPolicy_(AppKit.NSApplicationActivationPolicyAccessory)
    delegate = DinottyAppDelegate.alloc().init()
    delegate.on_reopen = on_reopen
    app.setDelegate_(delegate)
    # App Nap slows the timers and I/O of an app without a window, unless it holds such an object.
    delegate.activity = AppKit.NSProcessInfo.processInfo().beginActivityWithOptions_reason_(
        AppKit.NSActivityUserInitiatedAllowingIdleSystemSleep, "Dinotty is hosting shells"
    )
    return delegate
