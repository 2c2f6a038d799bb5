"""The Activity page, failed tabs, and the notices about the history."""

import re
import sys

from playwright.sync_api import expect

from tests.harness.systems import posix_only

pytestmark = posix_only


def test_it_lists_what_waits_has_failed_and_runs_in_all_panes(viewer, daemon, pane):
    page = viewer.page
    build, gone, server, deploy = (
        daemon.open_pane("bash", label=label, focus=False)
        for label in ("build", "gone", "server", "deploy")
    )
    unrecorded = daemon.open_pane("bash", focus=False, env={"DINOTTY_NO_HISTORY": "1"})
    daemon.run(unrecorded, "echo up; sleep 601", until="up")
    daemon.run(build, "(exit 2)")
    daemon.run(gone, "echo why-$((1 + 1)); (exit 3)")
    daemon.call("pane.close", {"pane": gone})
    daemon.run(server, "echo up; sleep 600", until="up")
    daemon.run(deploy, "read -p 'Sure? '", return_on_input=True)
    expect(viewer.tab("build: Last command failed with 2")).to_be_visible()
    expect(page.locator("#activity-count")).to_have_text("3")

    viewer.tab("Activity").click()
    expect(page.locator("#running li")).to_contain_text([re.compile("600.*in server"), "sleep 601"])
    failed = page.locator("#failed li")
    expect(failed).to_contain_text([re.compile("exit 3.*in gone, now closed"), "in build"])
    failed.first.locator("summary").click()
    expect(failed.first.get_by_label("Output")).to_have_text("why-2")
    page.locator("#asking").get_by_role("button", name="Answer").click()
    viewer.has_keyboard(deploy)
    viewer.enter("yes")

    viewer.tab("Commands").click()
    page.reload()
    daemon.run(build, "(exit 4)")
    viewer.tab("Activity").click()
    expect(failed).to_contain_text(["exit 4"])
    expect(page.locator("#activity-count")).to_have_text("1")
    page.get_by_role("searchbox", name="Command").fill("WHY-")
    expect(page.locator("#history li")).to_have_text([re.compile("exit 3")])
    daemon.run(build, "true")
    expect(viewer.tab("Last command failed")).to_have_count(0)


def test_a_repls_line_is_no_failure(viewer, daemon, pane):
    token = daemon.agent_token("read", "write")
    daemon.run(pane, f"{sys.executable} -q", token=token, return_on_input=True)
    assert daemon.run(pane, "6 * 7", token=token)["stdout"] == "42\n"
    for name, rows in (("Commands", "#blocks li"), ("Audit log", "#audit li")):
        viewer.tab(name).click()
        row = viewer.page.locator(rows).filter(has_text="6 * 7")
        expect(row).to_have_attribute("data-tone", "plain")


def test_it_says_when_the_history_cannot_be_written(make_viewer, make_daemon):
    daemon = make_daemon()
    daemon.stop()
    (daemon.home / "history.db").unlink(missing_ok=True)
    (daemon.home / "history.db").mkdir()
    daemon.start().run(daemon.open_pane("bash"), "true")
    expect(make_viewer(daemon).sign_in().page.locator("#notices")).to_contain_text("history.db")


def test_stored_output_is_turned_on_here_and_a_crash_is_told_once(make_viewer, make_daemon):
    daemon = make_daemon()
    pane = daemon.open_pane("bash")
    viewer = make_viewer(daemon).sign_in()
    viewer.tab("Activity").click()
    viewer.page.get_by_label("Store output").check()
    daemon.until(lambda: daemon.call("settings.get")["history"]["output"])
    daemon.run(pane, "echo kept-$((1 + 1))")
    expect(viewer.page.locator("#history li")).to_contain_text(["exit 0"])
    viewer.page.goto("about:blank")
    daemon.crash()
    daemon.start()

    viewer.sign_in()
    expect(viewer.page.locator("#notices")).to_contain_text(re.compile("crash", re.IGNORECASE))
    viewer.button("Dismiss").click()
    viewer.page.reload()
    viewer.tab("Activity").click()
    viewer.page.locator("#history summary").click()
    expect(viewer.page.locator("#history").get_by_label("Output")).to_have_text("kept-2")
    expect(viewer.page.locator("#notices")).to_be_empty()
