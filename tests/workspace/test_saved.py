import asyncio
import sys
from types import SimpleNamespace

import pytest

from dinotty.history.blocks import PERSON
from dinotty.workspace import Startup, Window, Workspace
from dinotty.workspace.saved import remembered
from dinotty_platform.holder.client import Holder


def record_nothing(pane, env):
    pane.recorder.log = SimpleNamespace(note=lambda *_, **__: None, is_waiting=lambda _: False)


@pytest.fixture
async def make_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    made = []

    def make():
        shell = "cmd" if sys.platform == "win32" else "sh"
        (home := tmp_path / f"home{len(made)}").mkdir()
        made.append(Workspace(Holder(str(home)), home / "scratch", "nowhere", lambda: shell))
        made[-1].on_new_pane = record_nothing
        return made[-1]

    yield make
    for workspace in made:
        await workspace.close()


def arrangement(workspace):
    def pane_facts(tab, pane):
        return pane.label, pane.terminal.cols, pane.terminal.rows, pane is tab.active

    def tab_facts(tab):
        return tab.label, tab is tab.window.active, [pane_facts(tab, pane) for pane in tab.panes()]

    return [
        (window.label, window is workspace.active_window, list(map(tab_facts, window.tabs)))
        for window in workspace.windows
    ]


async def test_the_arrangement_comes_back_and_no_command_does(make_workspace, tmp_path):
    path, project, trace = tmp_path / "workspace.json", tmp_path / "a project", tmp_path / "trace"
    project.mkdir()
    before = make_workspace()
    async with remembered(before, path):
        tab = await before.open_tab(Startup(label="a", cwd=str(project)), PERSON)
        first = tab.active
        second = await before.split(first, Startup(label="b"), PERSON, "horizontal", 0.3)
        await before.split(first, Startup(label="c"), PERSON, "vertical", 0.25)
        program = [sys.executable, "-c", f"open({str(trace)!r}, 'a').write('x')"]
        other = await before.open_tab(Startup(argv=program), PERSON, Window(label="w"), (80, 24))
        await before.open_tab(Startup(), PERSON, other.window)
        before.set_label(other, "named")
        before.activate(second)
        while not other.active.exited:
            await other.active.changed.wait()

    after = make_workspace()
    async with remembered(after, path):
        assert arrangement(after) == arrangement(before)
        assert after.tabs()[0].panes()[0].cwd == str(project)
        assert after.running() == []
    assert trace.read_text() == "x"
    assert "trace" not in path.read_text()


async def test_changes_are_saved_as_they_happen(make_workspace, tmp_path):
    path, workspace = tmp_path / "workspace.json", make_workspace()
    async with remembered(workspace, path), asyncio.timeout(30):
        await workspace.open_tab(Startup(label="survivor"), PERSON)
        while not path.exists() or "survivor" not in path.read_text():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def test_a_shell_or_folder_that_has_gone_gives_way_to_the_default(make_workspace, tmp_path):
    path = tmp_path / "workspace.json"
    path.write_text(
        '{"version": 1, "windows": [{"label": null, "active": true, "tabs": [{"label": "t",'
        '"cols": 80, "rows": 24, "active": true, "root": {"type": "pane", "shell": "gone",'
        '"cwd": "/gone", "label": "p", "active": true}}]}]}\r\n',
        "utf-8-sig",
    )
    workspace = make_workspace()
    async with remembered(workspace, path):
        assert arrangement(workspace) == [(None, True, [("t", True, [("p", 80, 24, True)])])]
        assert workspace.active_pane.cwd == str(tmp_path)


@pytest.mark.parametrize("content", [b"{", b"\xff", b'{"version": 2, "windows": []}'])
async def test_an_unreadable_file_is_kept(make_workspace, tmp_path, content):
    (tmp_path / "workspace.json").write_bytes(content)
    async with remembered(make_workspace(), tmp_path / "workspace.json"):
        (kept,) = tmp_path.glob("workspace.json.unreadable-*")
    assert kept.read_bytes() == content
