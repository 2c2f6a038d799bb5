"""The whole of what a daemon hosts, and the changes that can be made to it."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from dinotty import __version__
from dinotty.errors import InvalidRequest, LimitReached, NotFound
from dinotty.history.blocks import Actor
from dinotty.ids import new_id
from dinotty.pane.events import Event, Events
from dinotty.pane.pane import OpenTerminal, Pane
from dinotty.pane.scheduler import Scheduler
from dinotty.pane.startup import Startup, check_variables
from dinotty.protocol.events import Kind
from dinotty.protocol.overview import Direction
from dinotty.protocol.ownership import Owner
from dinotty.protocol.profiles import Profile
from dinotty.protocol.tabs import DEFAULT_COLS, DEFAULT_ROWS
from dinotty.runs import adoption
from dinotty.runs.launch import Description, Launcher
from dinotty.signal import Signal
from dinotty.terminal import Colours, Terminal
from dinotty.workspace.closed import ClosedPanes
from dinotty.workspace.given_input import PendingAnswers
from dinotty.workspace.missed_events import MissedEvents
from dinotty.workspace.profiles import Profiles, inner_shell
from dinotty.workspace.tabs import Tab, Window
from dinotty_platform import shells
from dinotty_platform.environment import install_launcher, pane_environment
from dinotty_platform.files import make_private_folder, remove_folder
from dinotty_platform.holder.client import Holder
from dinotty_platform.holder.held import HeldPty, Leftovers

MAX_PANES = 512
_TERM = "xterm-256color"


class Workspace:
    # Is given each pane, with its variables, before its program is started or adopted.
    on_new_pane: Callable[[Pane, Mapping[str, str]], None]

    def __init__(
        self,
        holder: Holder,
        folder: Path,
        daemon_address: str,
        default_shell: Callable[[], str | None],
        profiles: Callable[[], Mapping[str, Profile]] = dict,
    ) -> None:
        """`folder` is for staged commands."""
        self.holder = holder
        self.windows: list[Window] = []
        self.active_window: Window | None = None
        self.panes: dict[str, Pane] = {}
        # They keep their owners, who may still read their blocks.
        self.recently_closed = ClosedPanes(self._forget)
        # By pane id. A pane with no owner is the person's, and a held one is closed to all tokens.
        self.owners: dict[str, Owner] = {}
        self.held: set[str] = set()
        # By pane id, the name of the profile through which it was started.
        self.profiles: dict[str, str] = {}
        self.known_profiles = Profiles(profiles)
        # What programs are told of the theme.
        self._colours = Colours()
        self.events = Events()
        self.missed_events = MissedEvents(self.events)
        self.answers = PendingAnswers(holder)
        # Fired when a closed pane's programs have ended.
        self.closed = Signal()
        # Fired when panes come, go, move, or get another name or owner.
        self.rearranged = Signal()
        self._launchers: dict[str, Launcher] = {}
        self._tab_of: dict[str, Tab] = {}
        make_private_folder(folder)
        # The Microsoft Store's Python has its files redirected, and shells need the real path.
        self._folder = folder.resolve()
        self._daemon_address = daemon_address
        self._default_shell = default_shell
        self._starting = 0
        self._scheduler = Scheduler()
        self._closing: set[asyncio.Task[None]] = set()
        with suppress(OSError):  # On a full disk, the one that the last daemon left has to do.
            install_launcher(self._folder / "bin")

    def clear_scratch(self) -> None:
        """Remove the folders of panes that ended with an earlier daemon."""
        in_use = {"bin", *(self._folder_of(pane_id).name for pane_id in self.panes)}
        for folder in self._folder.iterdir():
            if folder.name not in in_use:
                remove_folder(folder)

    def restore_launcher(self) -> None:
        """Put the `dinotty` command on the panes' PATH, unless it is still there."""
        if not (self._folder / "bin" / "dinotty").exists():
            install_launcher(self._folder / "bin")

    @property
    def active_pane(self) -> Pane | None:
        tab = self.active_window and self.active_window.active
        return tab.active if tab else None

    def tabs(self) -> list[Tab]:
        return [tab for window in self.windows for tab in window.tabs]

    def tab_of(self, pane: Pane) -> Tab:
        if tab := self._tab_of.get(pane.id):
            return tab
        raise NotFound("pane not found", "it was closed")

    def running(self) -> list[str]:
        """The commands in progress."""
        return [block.command for pane in self.panes.values() if (block := pane.running)]

    async def open_tab(
        self,
        startup: Startup,
        actor: Actor,
        window: Window | None = None,
        size: tuple[int, int] = (DEFAULT_COLS, DEFAULT_ROWS),
        *,
        focus: bool = True,
        owner: Owner | None = None,
        tab_id: str | None = None,
    ) -> Tab:
        """Open a tab in `window`, which may be a new one; by default in the active window."""
        if window is None:
            window = self.active_window = self.active_window or Window()
        tab_id = self.free_tab_id(tab_id)
        pane = await self._start(startup, actor, size, tab_id, window, None)
        tab = Tab(tab_id, window, pane)
        self._place(tab)
        self.set_owner(pane, owner)
        self.events.publish(Event(Kind.TAB_CREATED, pane.id, tab.id))
        self._add(pane, tab, focus=focus)
        return tab

    async def split(
        self,
        beside: Pane,
        startup: Startup,
        actor: Actor,
        direction: Direction,
        share: float,
        *,
        focus: bool = True,
        owner: Owner | None = None,
    ) -> Pane:
        """Give `share` of a pane's room to a new one, to its right or below it."""
        tab = self.tab_of(beside)
        room = tab.room_beside(beside, direction, share)
        near = beside.cwd if beside.profile == startup.profile else None
        pane = await self._start(startup, actor, room[2:], tab.id, tab.window, near)
        if beside.id not in self.panes:
            del self._launchers[pane.id]
            self._forget(pane)
            pane.detach()
            await pane.pty.close()
            raise NotFound("pane not found", "it was closed")
        tab.insert(pane, beside, direction, share)
        self.set_owner(pane, owner)
        self._add(pane, tab, focus=focus)
        return pane

    def adopt(
        self, description: Description, pty: HeldPty, leftovers: Leftovers, snapshot: bytes | None
    ) -> Pane:
        """A pane that an earlier daemon left. It is part of the workspace once its tab is added."""

        def new_pane(open_terminal: OpenTerminal) -> Pane:
            pane_id, program, secret = description.pane_id, description.program, description.secret
            env, profile = description.env, description.profile
            pane, launcher = self._new_pane(pane_id, program, open_terminal, env, profile)
            pane.requested_shell = description.requested_shell
            pane.connect(pty, launcher.own_runner(secret) if secret else None)
            self._launchers[pane_id] = launcher
            return pane

        pane = adoption.adopt(new_pane, leftovers, snapshot)
        if not pane.state.pid and not pane.exited:  # A crash cut the start of its new shell short.
            pane.restart_shell(None, None)
        return pane

    def adopt_closed(self, pane_id: str, program: str, owner: Owner | None, saved: bytes) -> None:
        pane = adoption.restore_closed(
            lambda open_terminal: self._new_pane(pane_id, program, open_terminal, {})[0], saved
        )
        self.set_owner(pane, owner)
        self.recently_closed.add(pane)
        self.recently_closed.compact(pane)

    def add_tab(self, tab: Tab) -> None:
        """One of adopted panes. They are not new, so there is no event."""
        self._place(tab)
        for pane in tab.panes():
            self.panes[pane.id], self._tab_of[pane.id] = pane, tab

    def free_tab_id(self, wanted: str | None) -> str:
        is_free = wanted is not None and all(tab.id != wanted for tab in self.tabs())
        return wanted if wanted and is_free else new_id("tab")

    async def settle(self) -> None:
        """Wait until no pane is closing, and none is between two shells."""
        while True:
            restarts = (launcher.restarting for launcher in self._launchers.values())
            unfinished = [task for task in (*self._closing, *restarts) if task and not task.done()]
            if not unfinished:
                return
            await asyncio.wait(unfinished)

    def activate(self, pane: Pane) -> None:
        tab = self.tab_of(pane)
        tab.active, tab.window.active, self.active_window = pane, tab, tab.window
        self._on_rearranged()

    def set_label(self, target: Window | Tab | Pane, label: str) -> None:
        target.label = label or None
        self._on_rearranged()

    def set_colours(self, colours: Colours) -> None:
        self._colours = colours
        for pane in self.panes.values():
            pane.terminal.colours = colours

    def set_owner(self, pane: Pane, owner: Owner | None) -> None:
        if owner:
            self.owners[pane.id] = owner
        else:
            self.owners.pop(pane.id, None)
        self._on_rearranged()

    def set_held(self, pane: Pane, *, held: bool) -> None:
        (self.held.add if held else self.held.discard)(pane.id)
        self._on_rearranged()

    async def close_panes(self, panes: list[Pane]) -> None:
        """Take the panes out at once, then wait for their programs to end."""
        endings = [asyncio.create_task(pane.pty.close()) for pane in panes]
        for pane, ending in zip(panes, endings, strict=True):
            self._closing.add(ending)
            ending.add_done_callback(self._closing.discard)
            ending.add_done_callback(partial(self._on_closed, pane))
            pane.detach()
            self._remove(pane)
            self.set_held(pane, held=False)
            self.recently_closed.add(pane)
        # The caller may be one of those programs: its going away must not cut the closing short.
        if endings:
            await asyncio.wait(endings)

    async def close(self) -> None:
        await self.close_panes(list(self.panes.values()))
        await asyncio.gather(*self._closing)
        await self.holder.leave(successor=False)
        remove_folder(self._folder)

    async def _start(
        self,
        startup: Startup,
        actor: Actor,
        size: tuple[int, int],
        tab_id: str,
        window: Window,
        near: str | None,
    ) -> Pane:
        if len(self.panes) + self._starting >= MAX_PANES:
            raise LimitReached(f"the limit of {MAX_PANES} panes is reached")
        if startup.argv is not None and startup.shell is not None:
            raise InvalidRequest("give shell or argv, not both")
        check_variables(startup.env)
        cwd = self.known_profiles.folder(startup, near)
        is_free = startup.pane_id not in self.panes
        pane_id = startup.pane_id if startup.pane_id and is_free else new_id("pane")
        surroundings = {
            "TERM": _TERM,
            "COLORTERM": "truecolor",
            "TERM_PROGRAM": "dinotty",
            "TERM_PROGRAM_VERSION": __version__,
            "PWD": cwd,
            **startup.env,
            "DINOTTY_PANE": pane_id,
            "DINOTTY_TAB": tab_id,
            "DINOTTY_WINDOW": window.id,
            "DINOTTY_DAEMON": self._daemon_address,
        }
        env = pane_environment(surroundings, self._folder / "bin")
        env = self.known_profiles.environment(startup, env)
        program = startup.argv[0] if startup.argv else self._find_shell(startup)
        open_terminal = partial(Terminal, *size)
        pane, launcher = self._new_pane(pane_id, program, open_terminal, env, startup.profile)
        pane.label, pane.requested_shell = startup.label or None, startup.shell
        pane.state = replace(pane.state, restart_is_unreported=startup.is_restored)
        self._starting += 1
        try:
            await launcher.start(startup.argv, cwd, actor)
        except BaseException:
            self._forget(pane)
            raise
        finally:
            self._starting -= 1
        self._launchers[pane_id] = launcher
        return pane

    def _new_pane(
        self,
        pane_id: str,
        program: str,
        open_terminal: OpenTerminal,
        env: dict[str, str],
        profile: str | None = None,
    ) -> tuple[Pane, Launcher]:
        pane = Pane(pane_id, program, open_terminal, self.events, self._scheduler)
        pane.terminal.colours = self._colours
        self.on_new_pane(pane, env)
        enter = None
        if profile:
            pane.profile = self.profiles[pane_id] = profile
            pane.flow.mask.known = set()
            own = {"TERM": _TERM, "DINOTTY_PANE": pane_id}
            own_env = pane_environment(own, self._folder / "bin")
            enter = partial(self.known_profiles.enter, pane, own_env)
        return pane, Launcher(pane, self.holder, self._folder_of(pane_id), env, enter)

    def _forget(self, pane: Pane) -> None:
        self.profiles.pop(pane.id, None)
        self.set_owner(pane, None)

    def _on_closed(self, pane: Pane, ending: asyncio.Task[None]) -> None:
        self.recently_closed.compact(pane)
        self.closed.fire()

    def _on_rearranged(self) -> None:
        self.rearranged.fire()
        self.events.changed.fire()

    def _folder_of(self, pane_id: str) -> Path:
        return self._folder / pane_id.removeprefix("pane:")

    def _place(self, tab: Tab) -> None:
        window = tab.window
        if window not in self.windows:
            self.windows.append(window)
        window.tabs.append(tab)
        window.active = window.active or tab
        if self.active_window not in self.windows:
            self.active_window = window

    def _find_shell(self, startup: Startup) -> str:
        name = startup.shell
        try:
            if startup.profile and self.known_profiles.get(startup.profile).command:
                return name or inner_shell(self._default_shell())
            return shells.find_shell(self._default_shell() if name is None else name)
        except FileNotFoundError as error:
            raise InvalidRequest(str(error)) from None

    def _add(self, pane: Pane, tab: Tab, *, focus: bool) -> None:
        self.panes[pane.id] = pane
        self._tab_of[pane.id] = tab
        self.rearranged.fire()
        if focus:
            self.activate(pane)
        self.events.publish(Event(Kind.PANE_CREATED, pane.id, tab.id))

    def _remove(self, pane: Pane) -> None:
        del self.panes[pane.id], self._launchers[pane.id]
        tab = self._tab_of.pop(pane.id)
        self.events.publish(Event(Kind.PANE_CLOSED, pane.id, tab.id))
        if tab.root != pane.id:
            tab.remove(pane)
            return
        window = tab.window
        index = window.tabs.index(tab)
        del window.tabs[index]
        if window.active is tab:
            window.active = window.tabs[max(index - 1, 0)] if window.tabs else None
        if not window.tabs:
            self.windows.remove(window)
            if self.active_window is window:
                self.active_window = self.windows[-1] if self.windows else None
        self.events.publish(Event(Kind.TAB_CLOSED, pane.id, tab.id))
