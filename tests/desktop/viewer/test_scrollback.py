"""Searching a pane's scrollback, its links, and keeping one's place in it."""

from playwright.sync_api import expect

from tests.harness.daemon import until
from tests.harness.systems import posix_only

pytestmark = posix_only


def hover_first_row(viewer, pane):
    screen = viewer.pane(pane).locator(".xterm-screen")

    def is_link():
        # xterm.js looks for a link when the pointer enters another cell.
        screen.hover(position={"x": 20, "y": 40})
        screen.hover(position={"x": 20, "y": 6})
        return viewer.pane(pane).locator(".xterm-cursor-pointer").count()

    until(is_link)
    return screen


def click_first_row(viewer, pane):
    hover_first_row(viewer, pane).click(position={"x": 20, "y": 6})


def test_text_is_found_in_the_scrollback(viewer, daemon, pane):
    daemon.run(pane, "for n in 1 2; do printf 'nee%s-%s\\n' dle $n; seq 200; done")
    viewer.mirrors(pane)
    viewer.shortcut("G")
    viewer.page.keyboard.type("NEEDLE")
    viewer.shows(pane, "needle-2")
    bar = viewer.page.get_by_role("search")
    expect(bar).to_contain_text("2 of 2")
    viewer.page.keyboard.press("Enter")
    viewer.shows(pane, "needle-1")
    viewer.page.keyboard.type("x")
    expect(bar).to_contain_text("No match")
    viewer.page.keyboard.press("Escape")
    viewer.has_keyboard(pane)
    assert daemon.screen(pane).rstrip().endswith("ready>")

    daemon.run(pane, "printf 'nee%s\\n' dlex")
    viewer.shortcut("G")
    expect(bar).to_contain_text("1 of 1")


def test_an_address_keeps_paired_brackets_and_leaves_the_sentences_punctuation(
    viewer, daemon, pane
):
    for address, after in [
        ("http://localhost/wiki/Set_(music)", ")."),
        ("http://localhost/文書", "。次"),
        ("http://[::1]:80/a?b[]=1", "',"),
    ]:
        daemon.run(pane, f'clear; echo "{address}{after}"')
        viewer.mirrors(pane)
        hover_first_row(viewer, pane)
        expect(viewer.pane(pane).locator(".xterm")).to_have_attribute("title", address)


def test_a_double_click_on_an_address_opens_nothing(make_viewer, daemon, pane):
    viewer = make_viewer()
    viewer.page.clock.install()
    viewer.sign_in().fitted()
    viewer.page.evaluate("window.opened = []; window.open = (url) => { opened.push(url) }; null")
    daemon.run(pane, "clear; echo http://localhost/page")
    viewer.mirrors(pane)
    hover_first_row(viewer, pane).dblclick(position={"x": 20, "y": 6})
    viewer.page.clock.run_for(1000)
    assert viewer.page.evaluate("opened") == []


def test_a_click_on_the_notice_brings_the_question_into_sight(viewer, daemon, pane):
    daemon.run(pane, "seq 500")
    viewer.mirrors(pane)
    for _ in range(3):
        viewer.page.keyboard.press("Shift+PageUp")
    daemon.run(pane, "read -sp Pass''word:", return_on_input=True)
    viewer.page.locator("#waiting button").click()
    viewer.shows(pane, "Password:")


def test_a_finger_scrolls_and_closes_no_tab_by_an_unseen_button(make_viewer, daemon, pane):
    other = daemon.open_pane("bash", focus=False)
    viewer = make_viewer(has_touch=True).sign_in()
    viewer.fitted()
    viewer.button("Close tab").last.tap()
    viewer.shows(other, "ready>")
    daemon.run(other, "seq 1000 1200")
    viewer.fitted()
    viewer.mirrors(other)
    devtools = viewer.page.context.new_cdp_session(viewer.page)
    for kind, heights in [("Start", [150]), ("Move", range(170, 500, 30)), ("End", [None])]:
        for y in heights:
            points = [{"x": 30, "y": y}] if y else []
            devtools.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points}
            )
    expect(viewer.rows(other)).not_to_contain_text("1200")


def test_an_address_opens_in_a_page_that_cannot_reach_the_viewer(viewer, daemon, pane):
    address = f"{daemon.url}/viewer/icon.svg"
    daemon.run(pane, f"clear; echo {address}")
    viewer.mirrors(pane)
    with viewer.page.context.expect_page() as opened:
        click_first_row(viewer, pane)
    opened.value.wait_for_url(address)
    assert opened.value.evaluate("window.opener") is None


def test_a_programs_link_outlasts_a_reload_and_shows_its_address_first(viewer, daemon, pane):
    address = f"{daemon.url}/viewer/icon.svg"
    daemon.run(pane, rf"clear; printf '\e]8;;{address}\e\\some text\e]8;;\e\\\n'")
    viewer.page.reload()
    viewer.fitted()
    viewer.mirrors(pane)
    click_first_row(viewer, pane)
    expect(viewer.page.get_by_role("dialog")).to_contain_text(address)
    with viewer.page.context.expect_page() as opened:
        viewer.button("Open").click()
    opened.value.wait_for_url(address)


def test_a_line_that_wraps_from_the_scrollback_is_copied_whole_after_a_reload(viewer, daemon, pane):
    viewer.page.context.grant_permissions(["clipboard-read"])
    line = daemon.run(pane, "seq -s - 2000")["stdout"]
    viewer.page.reload()
    viewer.fitted()
    viewer.mirrors(pane)
    viewer.pane(pane).locator(".xterm-screen").click(click_count=3)
    viewer.shortcut("C")
    assert viewer.page.evaluate("navigator.clipboard.readText()").strip() == line.strip()


def test_the_place_in_the_scrollback_outlasts_a_tab_switch_a_resize_and_a_reload(
    viewer, daemon, pane
):
    other = daemon.open_pane("bash", focus=False)
    daemon.run(pane, "for n in {1..300}; do printf 'line-%s-%090d\\n' $n 0; done")
    viewer.mirrors(pane)
    for _ in range(3):
        viewer.page.keyboard.press("Shift+PageUp")
    viewer.page.evaluate("new Promise(requestAnimationFrame)")
    top = viewer.lines(pane)[0][:12]
    assert top.startswith("line-1")

    def is_in_place():
        expect(viewer.rows(pane).locator("> div").first).to_contain_text(top)

    viewer.shortcut("J")
    viewer.shows(other, "ready>")
    daemon.run(pane, "seq 50")
    viewer.shortcut("K")
    is_in_place()
    viewer.page.set_viewport_size({"width": 900, "height": 500})
    until(lambda: len(viewer.lines(pane)) < 30)
    is_in_place()
    viewer.page.reload()
    is_in_place()
    assert "line-" not in viewer.page.evaluate("JSON.stringify(sessionStorage)")

    viewer.enter("")
    viewer.mirrors(pane)
    viewer.page.reload()
    viewer.mirrors(pane)
