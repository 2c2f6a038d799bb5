"""Keys go where the person thinks that they go."""

import pytest
from playwright.sync_api import expect

from tests.harness.daemon import until
from tests.harness.programs import need
from tests.harness.systems import posix_only

pytestmark = posix_only


def open_by_script(viewer, title, **options):
    pane = viewer.daemon.open_pane("bash", title=title, **options)
    expect(viewer.tab(title)).to_be_visible()
    return pane


def test_a_scripts_new_tab_leaves_the_keyboard_in_vim(viewer, daemon, pane):
    viewer.enter(f"{need('vim')} -u NONE -N stay.txt")
    viewer.shows(pane, "[New]")
    viewer.enter("ifirst")
    viewer.pass_an_hour()
    other = open_by_script(viewer, "script")
    viewer.enter("touch ran")
    viewer.shows(pane, "touch ran")
    assert daemon.call("block.list", {"pane": other})["blocks"] == []


def test_it_follows_a_script_only_once_the_person_has_left_an_empty_prompt(viewer, daemon, pane):
    viewer.page.keyboard.type("echo half")
    viewer.shows(pane, "echo half")
    viewer.pass_an_hour()
    open_by_script(viewer, "in-a-line")
    viewer.enter("-$((1 + 1))")
    viewer.shows(pane, "half-2")
    open_by_script(viewer, "between-lines")
    viewer.enter("echo next-$((1 + 2))")
    expect(viewer.page.locator("#blocks li")).to_contain_text(["exit 0", "exit 0"])
    expect(viewer.pane(pane)).not_to_contain_text("Running")
    viewer.pass_an_hour()
    viewer.has_keyboard(open_by_script(viewer, "at-rest"))


@pytest.mark.parametrize("activity", ["find", "rename", "scroll"])
def test_it_stays_with_a_person_who_searches_renames_or_reads(viewer, daemon, pane, activity):
    daemon.run(pane, "seq 200")
    viewer.mirrors(pane)
    if activity == "find":
        viewer.shortcut("G")
    elif activity == "rename":
        viewer.button("Rename pane").click()
    else:
        viewer.pane(pane).hover()
        viewer.page.mouse.wheel(0, -500)
        expect(viewer.rows(pane)).not_to_contain_text("200")
    viewer.pass_an_hour()
    open_by_script(viewer, "script")
    until(lambda: daemon.call("workspace.list")["activePane"] == pane)
    expect(viewer.pane(pane)).to_be_visible()


def test_the_daemon_is_told_that_the_person_stayed(viewer, daemon, pane):
    elsewhere = daemon.open_pane("bash", focus=False)
    viewer.page.keyboard.type("echo half")
    daemon.call("pane.split", {"pane": pane})
    until(lambda: daemon.call("workspace.list")["activePane"] == pane)
    viewer.page.reload()
    viewer.has_keyboard(pane)
    viewer.shortcut("J")
    viewer.has_keyboard(elsewhere)
    daemon.call("pane.split", {"pane": pane})
    until(lambda: daemon.call("workspace.list")["activePane"] == elsewhere)
    viewer.shortcut("K")
    viewer.has_keyboard(pane)


def test_a_tab_is_entered_where_the_person_left_it_however_late_the_daemon_hears(
    viewer, daemon, pane
):
    elsewhere = open_by_script(viewer, "elsewhere", focus=False)
    with viewer.calls_delayed("pane.activate"):
        viewer.shortcut("J")
        viewer.has_keyboard(elsewhere)
        daemon.call("pane.split", {"pane": pane})
        open_by_script(viewer, "after-the-split", focus=False)
        viewer.shortcut("K")
        viewer.has_keyboard(pane)
    until(lambda: daemon.call("workspace.list")["activePane"] == pane)


def test_of_two_viewers_in_use_the_one_that_moved_last_sets_the_active_pane(
    viewer, make_viewer, daemon, pane
):
    other = daemon.open_pane("bash", focus=False)
    viewer.page.keyboard.type("echo half")
    second = make_viewer().sign_in()
    second.has_keyboard(pane)
    second.shortcut("J")
    second.enter("echo second-$((1 + 1))")
    second.shows(other, "second-2")
    viewer.has_keyboard(pane)
    until(lambda: daemon.call("workspace.list")["activePane"] == other)


def test_the_rest_of_a_search_does_not_run_after_its_field_has_lost_the_focus(viewer, daemon, pane):
    viewer.tab("Audit log").click()
    viewer.page.get_by_role("searchbox").click()
    viewer.page.keyboard.type("some ")
    viewer.pane(pane).locator("textarea").focus()
    viewer.enter("touch ran")
    expect(viewer.page.locator("#toasts")).to_contain_text("the rest of it was not typed")
    viewer.enter("echo next-$((1 + 1))")
    viewer.shows(pane, "next-2")
    assert "touch" not in daemon.screen(pane)


@pytest.mark.parametrize("key", ["Enter", "Escape"])
def test_a_paste_that_would_run_by_itself_waits_for_enter(viewer, daemon, key):
    plain = daemon.open_pane("sh", env={"PS1": "plain> "})
    viewer.has_keyboard(plain)
    viewer.shows(plain, "plain>")
    viewer.paste("echo one-$((0 + 1))\necho two-$((1 + 1))")
    expect(viewer.pane(plain).locator(".input-notice")).to_contain_text("paste of 2 lines")
    assert "one" not in daemon.screen(plain)
    viewer.page.keyboard.press(key)
    viewer.enter("echo next-$((1 + 2))")
    viewer.shows(plain, "next-3")
    assert ("two-2" in daemon.screen(plain)) == (key == "Enter")
    expect(viewer.pane(plain).locator(".input-notice")).to_be_hidden()


def test_a_program_that_asks_gets_a_paste_at_once(viewer, pane):
    viewer.enter('read -rp "Name: " name; echo "got-$name"')
    expect(viewer.pane(pane).locator("header")).to_contain_text("Waiting for input")
    viewer.paste("Ada\n")
    viewer.shows(pane, "got-Ada")


@pytest.mark.parametrize(
    ("command", "state"),
    [("echo begun; sleep 600", "Running"), ("read -p begun", "Waiting for input")],
)
def test_a_paste_during_a_run_arrives_at_the_next_prompt_and_does_not_run(
    viewer, daemon, pane, command, state
):
    daemon.run(pane, command, until="begun")
    expect(viewer.pane(pane).locator(".state")).to_have_text(state)
    viewer.paste("echo one-$((0 + 1))\necho two-$((1 + 1))\n: end")
    expect(viewer.pane(pane).locator(".input-notice")).to_contain_text("paste of 3 lines")
    daemon.call("block.interrupt", {"pane": pane})
    viewer.shows(pane, ": end")
    assert len(daemon.call("block.list", {"pane": pane})["blocks"]) == 1
    viewer.enter("")
    viewer.shows(pane, "one-1two-2")


def test_a_line_that_a_run_has_set_aside_is_said_to_be_kept(viewer, daemon, pane):
    viewer.page.keyboard.type("echo half")
    viewer.shows(pane, "echo half")
    daemon.run(pane, "echo begun; sleep 600", until="begun")
    notice = viewer.pane(pane).locator(".input-notice")
    expect(notice).to_contain_text("line is kept")
    daemon.call("block.interrupt", {"pane": pane})
    expect(notice).to_be_hidden()


def test_it_follows_the_persons_own_command_to_a_new_pane(viewer, pane):
    viewer.enter("dinotty new --label asked")
    expect(viewer.tab("asked")).to_have_attribute("aria-selected", "true")


def test_the_rest_of_a_line_goes_nowhere_when_a_script_closes_its_pane(viewer, daemon, pane):
    other = daemon.call("pane.split", {"pane": pane, "focus": False})["pane"]
    viewer.shows(other, "ready>")
    viewer.page.keyboard.type("echo ")
    daemon.call("pane.close", {"pane": pane})
    expect(viewer.page.locator("#toasts")).to_contain_text("was closed")
    viewer.enter("stray")
    viewer.pane(other).click()
    viewer.enter("echo meant-$((1 + 1))")
    viewer.shows(other, "meant-2")
    assert "stray" not in daemon.screen(other)


@pytest.mark.parametrize("way", ["click", "shortcut"])
def test_an_amber_tab_leads_to_the_pane_that_asks(viewer, daemon, way):
    asking = daemon.open_pane("bash", title="deploy", focus=False)
    idle = daemon.call("pane.split", {"pane": asking})["pane"]
    viewer.has_keyboard(idle)
    viewer.shortcut("K")
    daemon.run(asking, 'read -rsp "Password: " w; echo "length ${#w}"', return_on_input=True)
    tab = viewer.tab("deploy: Waiting for a secret")
    expect(tab).to_be_visible()
    tab.click() if way == "click" else viewer.shortcut("J")
    viewer.enter("hunter2")
    viewer.shows(asking, "length 7")
    assert "hunter2" not in daemon.screen(idle)


def test_the_keyboard_returns_to_the_terminal_after_a_double_click_renames_a_tab(viewer, pane):
    viewer.page.locator("#tabs [role=tab]").dblclick()
    viewer.enter("named")
    expect(viewer.tab("named")).to_be_visible()
    viewer.has_keyboard(pane)


def test_the_keyboard_returns_to_the_terminal_after_whatever_the_mouse_does(viewer, daemon, pane):
    page = viewer.page
    other = daemon.call("pane.split", {"pane": pane, "focus": False})["pane"]
    header = viewer.pane(pane).locator("header")

    def cancelled(open_dialog):
        open_dialog()
        viewer.button("Cancel").click()

    def rename(open_dialog):
        open_dialog()
        expect(page.get_by_role("dialog")).to_be_visible()
        viewer.enter("named")

    steps = [
        lambda: rename(header.get_by_role("button", name="Rename pane").click),
        lambda: cancelled(header.get_by_role("button", name="Rename pane").click),
        lambda: page.get_by_role("separator").drag_to(viewer.pane(other)),
        viewer.button("Light or dark").click,
        page.get_by_role("switch").click,
        viewer.tab("Tokens").click,
        lambda: cancelled(viewer.button("New token").click),
        lambda: (viewer.button("Shortcuts").click(), page.keyboard.press("Escape")),
        lambda: (viewer.button("Font size").click(), page.keyboard.press("Escape")),
        viewer.button("Side panel").click,
    ]
    for step in steps:
        step()
        viewer.has_keyboard(pane)


@pytest.mark.parametrize("key", ["Enter", "D"])
def test_keys_typed_straight_after_opening_a_pane_go_to_it(viewer, daemon, pane, key):
    with viewer.daemon_suspended():
        viewer.shortcut(key)
        viewer.page.keyboard.type("echo Ahead-")
    viewer.enter("$((2 + 3))")
    until(lambda: daemon.call("workspace.list")["activePane"] != pane)
    viewer.shows(daemon.call("workspace.list")["activePane"], "Ahead-5")
    assert daemon.screen(pane).strip() == "ready>"


def test_a_paste_cannot_end_itself_and_run(viewer, daemon, pane):
    viewer.paste(": one\x1b[20\x1b[201~1~\x9b201~\x03\ntouch ran\n: end")
    viewer.shows(pane, ": end")
    assert daemon.call("block.list", {"pane": pane})["blocks"] == []
    assert not (daemon.user_home / "ran").exists()


@pytest.mark.parametrize(("key", "code"), [("В", "KeyD"), ("Δ", "KeyD"), ("D", "KeyH")])
def test_shortcuts_work_in_russian_greek_and_dvorak(viewer, pane, key, code):
    event = {"key": key, "code": code, "ctrlKey": True, "shiftKey": True}
    viewer.pane(pane).locator("textarea").dispatch_event("keydown", event)
    expect(viewer.page.locator(".pane")).to_have_count(2)
