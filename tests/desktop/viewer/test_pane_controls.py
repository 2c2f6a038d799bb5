"""A pane's header and menu: who drives it, closing it, and what can be copied."""

import pytest
from playwright.sync_api import expect

from tests.harness.cli import pane_info
from tests.harness.daemon import until
from tests.harness.systems import posix_only

pytestmark = posix_only


def choose(viewer, item):
    viewer.button("Pane menu").click()
    viewer.page.get_by_role("menuitem", name=item).click()


def test_a_pane_is_given_held_released_and_taken_back(viewer, daemon, pane):
    token = daemon.agent_token("read", "write", name="coder", scopes={"terminal:write": ["own"]})
    viewer.tab("Tokens").click()
    expect(viewer.page.locator("#tokens")).to_contain_text("write in its own panes")

    def status_while(driver):
        expect(viewer.pane(pane).locator(".driver")).to_have_text(driver)
        body = {"command": "true"}
        return daemon.request("POST", f"/api/sessions/{pane}/run", body, token=token).status

    assert status_while("You") == 403
    choose(viewer, "Give to coder")
    assert status_while("coder") == 200
    viewer.button("Hold against agents").click()
    assert status_while("Held") == 409
    viewer.enter("echo mine-$((1 + 1))")
    viewer.shows(pane, "mine-2")
    viewer.button("Hold against agents").click()
    assert status_while("coder") == 200
    viewer.button("Take back").click()
    assert status_while("You") == 403


def test_the_header_names_a_token_that_can_still_type_after_it_is_taken_back(viewer, daemon, pane):
    daemon.agent_token("read", name="reader")
    token = daemon.agent_token("read", "write", name="anywhere")
    driver = viewer.pane(pane).locator(".driver")
    expect(driver).to_have_text("You and anywhere")
    driver.click()
    expect(viewer.page.get_by_role("menuitem", name="Give to")).to_have_text(["Give to anywhere"])
    viewer.page.get_by_role("menuitem", name="Give to").click()
    expect(driver).to_have_text("anywhere")
    viewer.button("Take back").click()
    expect(driver).to_have_text("You and anywhere")

    choose(viewer, "Pause anywhere everywhere")
    expect(driver).to_have_text("You")
    assert daemon.request("GET", f"/api/sessions/{pane}/read", token=token).status >= 400
    viewer.tab("Tokens").click()
    viewer.button("Resume anywhere").click()
    expect(driver).to_have_text("You and anywhere")


def test_closing_asks_about_stopped_and_background_jobs(viewer, daemon, pane):
    viewer.enter("sleep 601 & sleep 602")
    until(lambda: "sleep 602" in daemon.call("pane.jobs", {"pane": pane})["jobs"])
    viewer.page.keyboard.press("Control+Z")
    until(lambda: pane_info(daemon, pane)["running"] is None)
    viewer.shortcut("X")
    expect(viewer.page.get_by_role("dialog")).to_contain_text("sleep 601 sleep 602")


@pytest.mark.parametrize(("button", "tabs"), [("Close tab", 2), ("New tab", 4)])
def test_a_double_click_acts_once_whatever_has_moved_under_the_pointer(
    viewer, daemon, button, tabs
):
    for _ in range(2):
        daemon.open_pane("bash", focus=False)
    expect(viewer.button("Close tab")).to_have_count(3)
    viewer.button(button).first.hover()
    mouse = viewer.page.mouse
    for count in (1, 2):
        mouse.down(click_count=count)
        mouse.up(click_count=count)
        expect(viewer.button("Close tab")).to_have_count(tabs)
    viewer.enter("echo still-$((1 + 1))")
    expect(viewer.page.locator(".pane")).to_contain_text("still-2")
    assert len(daemon.call("tab.list")["tabs"]) == tabs


@pytest.mark.parametrize(
    ("item", "shell"), [("Copy a curl line", "bash"), ("Copy a PowerShell line", "pwsh")]
)
def test_a_copied_line_runs_a_command_in_the_pane_as_it_is(viewer, daemon, pane, item, shell):
    viewer.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    choose(viewer, "Copy the pane's id")
    assert viewer.page.evaluate("navigator.clipboard.readText()") == pane
    choose(viewer, item)
    line = viewer.page.evaluate("navigator.clipboard.readText()")
    assert daemon.token not in line
    assert daemon.run(daemon.open_pane(shell, focus=False), line)["exit_code"] == 0
    viewer.shows(pane, "echo hellohello")


def test_the_narrowest_pane_keeps_its_menu_and_a_narrow_window_its_selected_tab(
    viewer, daemon, pane
):
    for _ in range(6):
        last = daemon.open_pane(argv=["sleep", "600"], title="a tab with a long name")
    viewer.has_keyboard(last)
    narrow = daemon.call("pane.split", {"pane": last, "argv": ["cat"], "ratio": 0.1})["pane"]
    viewer.page.set_viewport_size({"width": 360, "height": 600})
    viewer.fitted()
    expect(viewer.page.locator("#tabs [aria-selected=true]")).to_be_in_viewport(ratio=0.99)
    menu = viewer.pane(narrow).get_by_role("button", name="Pane menu")
    expect(menu).to_be_in_viewport(ratio=0.99)
    menu.click()
    expect(viewer.page.get_by_role("menu")).to_be_in_viewport(ratio=1)


def test_tabs_that_do_not_fit_are_reached_by_the_wheel_and_by_a_list(viewer, daemon, pane):
    panes = [daemon.open_pane(argv=["cat"], title=f"tab {n}", focus=False) for n in range(11)]
    viewer.page.set_viewport_size({"width": 900, "height": 600})
    expect(viewer.tab("tab 10")).not_to_be_in_viewport()
    viewer.tab("tab 0").hover()
    viewer.page.mouse.wheel(0, 2000)
    expect(viewer.tab("tab 10")).to_be_in_viewport()
    viewer.button("All tabs").click()
    viewer.page.get_by_role("menuitem", name="tab 3").click()
    viewer.has_keyboard(panes[3])


def test_a_second_click_closes_a_menu(viewer):
    for count in (1, 0, 1):
        viewer.button("Pane menu").click()
        expect(viewer.page.get_by_role("menu")).to_have_count(count)


def test_interrupt_says_when_the_command_carries_on(viewer, daemon, pane):
    daemon.run(pane, "sh -c 'trap \"\" INT; echo deaf; sleep 600'", until="deaf")
    viewer.button("Interrupt").click()
    expect(viewer.page.locator("#toasts")).to_contain_text("still running")


def test_unnamed_tabs_are_told_apart_by_folder_and_command(viewer, daemon, pane):
    daemon.run(pane, "mkdir -p project; cd project")
    daemon.open_pane(argv=["sleep", "600"])
    expect(viewer.page.locator("#tabs .name")).to_have_text(["bash · project", "sleep 600"])


def test_a_chosen_font_size_refits_the_tab_and_is_remembered(viewer, daemon, pane):
    cols = pane_info(daemon, pane)["size"]["cols"]
    viewer.button("Font size").click()
    viewer.page.get_by_role("menuitem", name="20 px").click()
    until(lambda: pane_info(daemon, pane)["size"]["cols"] < cols * 0.7)
    viewer.page.reload()
    viewer.fitted()
    expect(viewer.rows(pane)).to_have_css("font-size", "20px")
