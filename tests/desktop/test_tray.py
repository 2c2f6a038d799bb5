"""The tray on a virtual X screen, in a real panel, worked by mouse and keyboard."""

import os
import sys

import psutil
import pytest

from tests.harness.consent import Agent
from tests.harness.daemon import until
from tests.harness.desktop import start_app, virtual_screen

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Xvfb and trayer")


@pytest.fixture
def screen():
    with virtual_screen() as screen:
        yield screen


@pytest.fixture
def opened(tmp_path):
    """Where the stand-in for a browser writes the addresses that it is given."""
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\necho "$1" >> "$0.log"\n')
    browser.chmod(0o700)
    log = tmp_path / "browser.log"
    log.touch()
    return log


@pytest.fixture
def app(screen, make_daemon, opened):
    env = {"DISPLAY": screen.display, "BROWSER": opened.with_suffix(""), "SHELL": "/bin/bash"}
    return start_app(make_daemon(env=env, config=None, start=False))


@pytest.fixture
def panel(screen):
    return screen.start_panel()


def settled_children(app):
    """The holder and the tray, once the browser's opener has ended and been reaped."""
    children = psutil.Process(app.process.pid).children
    return until(lambda: len(found := children()) == 2 and found, "only the holder and the tray")


def test_the_browser_s_opener_leaves_no_zombie(app, opened):
    until(opened.read_text)
    assert psutil.STATUS_ZOMBIE not in [each.status() for each in settled_children(app)]


def test_the_switch_opens_the_api_and_follows_the_setting(screen, panel, app):
    assert app.request("GET", "/api/sessions").status == 403
    menu = screen.open_menu()
    screen.xdotool("mousemove", "--window", menu, 60, 18, "click", 1)
    until(lambda: app.request("GET", "/api/sessions").status == 200)
    until(lambda: screen.window("Open API is on$"))
    app.switch(False)
    until(lambda: screen.window("Open API is off$"))


def test_it_opens_the_viewer_a_new_pane_and_the_audit_log(screen, panel, app, opened):
    until(lambda: opened.read_text().startswith(f"{app.url}/#code="))
    screen.choose("Down Down Down Return")
    until(lambda: len(app.call("session.list")["sessions"]) == 2)
    screen.choose("Up Up Up Up Return")
    until(lambda: "&view=audit" in opened.read_text())


def test_it_pauses_resumes_and_revokes_a_token(screen, panel, app):
    app.agent_token("read")
    app.switch(True)
    until(lambda: screen.window("Open API is on$"))
    for is_paused in True, False:
        screen.choose("Down Down Down Down Return Down Down Return Up Up Return")
        until(lambda: app.call("token.list")["tokens"][0]["paused"] is is_paused)  # noqa: B023
        until(lambda: bool(screen.window("a token is paused$")) is is_paused)  # noqa: B023
    screen.choose("Down Down Down Down Return Down Down Return Up Return")
    until(lambda: app.call("token.list")["tokens"] == [])


def test_it_allows_and_refuses_requests(screen, panel, app):
    app.switch(True)
    agent, pane = Agent(app, ask=True), app.call("pane.get")["pane"]
    for keys, status in ("Up Up Return", 200), ("Up Return", 403):
        call = agent.run(pane, "true")
        until(lambda: screen.window("waiting for your answer$"))
        screen.choose(f"Down Down Return {keys}")
        assert call.result().status == status
        until(lambda: screen.window("Open API is on$"))


def test_it_sets_and_clears_the_start_at_login(screen, panel, app):
    entry = app.user_home / ".config/autostart/dinotty.desktop"
    screen.choose("Up Up Up Return")
    until(lambda: entry.exists() and '"--background"' in entry.read_text())
    screen.choose("Up Up Up Return")
    until(lambda: not entry.exists())


def test_restart_keeps_the_shell_and_brings_a_new_tray(screen, panel, app):
    (tray,) = [each for each in settled_children(app) if "tray" in each.cmdline()]
    shell, earlier = app.call("pane.get")["pid"], app.call("daemon.status")["startedAt"]
    screen.choose("Up Up Return")
    app.until_succeeded(earlier)
    assert (app.call("pane.get")["pid"], tray.is_running()) == (shell, False)
    screen.open_menu()


def test_quit_ends_a_running_command_only_when_told_to(screen, panel, app):
    app.call("pane.send", {"command": "read -s"})
    until(lambda: screen.window("waiting for input$"))
    (tray,) = [each for each in settled_children(app) if "tray" in each.cmdline()]
    screen.choose("Up Return Escape")
    assert app.call("workspace.list")["activePane"]
    screen.choose("Up Return Up Return")
    assert app.process.wait(60) == 0
    assert not tray.is_running()


def test_a_request_for_a_secret_is_notified_even_without_a_panel(screen, make_daemon, tmp_path):
    (tmp_path / "notify-send").write_text('#!/bin/sh\necho "$3" >> "$0.log"\n')
    (tmp_path / "notify-send").chmod(0o700)
    (notified := tmp_path / "notify-send.log").touch()
    env = {"DISPLAY": screen.display, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    app = start_app(make_daemon(env=env, start=False), "--background")
    until(lambda: "There is no tray icon" in app.log)

    def ask(label, command):
        app.run(app.open_pane("bash", label=label), command, return_on_input=True)

    ask("line", "read")
    ask("<b>deploy", "read -s")
    until(notified.read_text)
    assert notified.read_text() == "A command in &lt;b&gt;deploy is waiting for a secret.\n"
    agent = Agent(app, ask=True)
    agent.post("/api/tabs", argv=["true"], timeout=1)
    until(lambda: notified.read_text().endswith(f"{agent.name} is waiting for your consent.\n"))


def test_without_a_panel_it_says_so_and_docks_in_each_that_comes(screen, app):
    until(lambda: "There is no tray icon" in app.log)
    assert app.call("pane.run", {"command": "echo hi"})["stdout"] == "hi\n"
    first = screen.start_panel()
    screen.choose("Down Return")
    until(lambda: screen.window("Open API is on$"))
    first.terminate()
    until(lambda: not screen.window("^Dinotty: "))
    screen.start_panel()
    screen.choose("Down Return")
    until(lambda: screen.window("Open API is off$"))


def test_a_display_that_cannot_be_reached_costs_only_the_tray(make_daemon):
    app = start_app(make_daemon(env={"DISPLAY": "unix:59999"}, start=False), "--background")
    until(lambda: "There is no tray icon" in app.log)
    assert app.request("GET", "/api/sessions").status == 200
