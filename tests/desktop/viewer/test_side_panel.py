"""What stands beside the terminals: commands, program status, the switch, tokens and the log."""

import base64
import re
import shlex
from datetime import datetime

import pytest
from playwright.sync_api import expect

from tests.harness.daemon import until
from tests.harness.keyring import secret_service  # noqa: F401
from tests.harness.systems import posix_only

pytestmark = posix_only

HOSTILE = "<img src=x onerror=alert(1)><b id=planted>"


def report(state, message):
    encoded = base64.b64encode(message.encode()).decode()
    return f"printf '\\e]7501;state={state}:msg={encoded}\\a'"


def test_a_run_appears_with_its_status_duration_actor_and_output(viewer, daemon, pane):
    token = daemon.agent_token("read", "write", name="builder")
    daemon.run(pane, "seq 300; (exit 7)", token=token)
    viewer.shows(pane, "300")
    block = viewer.page.locator("#blocks li")
    expect(block).to_contain_text(re.compile(r"seq 300; \(exit 7\)exit 7[\d.]+ m?sbuilder"))
    block.locator("summary").click()
    expect(block).to_contain_text("Lines 101 to 300 of 300.")
    assert block.get_by_label("Output").text_content().split() == list(map(str, range(101, 301)))


def test_all_of_a_commands_output_and_older_commands_are_paged_through(viewer, daemon, pane):
    daemon.run(pane, "seq 450; printf 'x%.0s' {1..150000}", max_output=10)
    for number in range(60):
        daemon.run(pane, f": {number}")
    blocks = viewer.page.locator("#blocks li")
    expect(blocks.first).to_contain_text(": 59")
    expect(blocks).to_have_count(50)
    viewer.button("Older commands").click()
    expect(blocks).to_have_count(61)
    expect(viewer.button("Older commands")).to_be_hidden()

    blocks.last.locator("summary").click()
    output, read = blocks.last.get_by_label("Output"), ""
    for lines in ("1 to 200", "201 to 400", "401 to 450", "451 to 451"):
        viewer.button("Later" if read else "First").click()
        expect(blocks.last).to_contain_text(f"Lines {lines} of 451.")
        read += output.text_content()
    viewer.button("Later").click()
    expect(viewer.button("Later")).to_be_disabled()
    assert read + output.text_content() == "".join(f"{n}\n" for n in range(1, 451)) + "x" * 150_000
    viewer.button("Earlier").click()
    viewer.button("Earlier").click()
    expect(blocks.last).not_to_contain_text("Lines 451 to")


def test_a_running_command_shows_its_status_and_is_interrupted(viewer, daemon, pane):
    daemon.run(pane, f"({report('working', 'Compiling')}; sleep 600)", timeout=1)
    expect(viewer.pane(pane).locator("header")).to_contain_text("WorkingCompiling")
    viewer.button("Interrupt").click()
    expect(viewer.page.locator("#blocks li")).to_contain_text("exit 130")
    expect(viewer.button("Interrupt")).to_be_hidden()
    expect(viewer.pane(pane).locator("header")).not_to_contain_text("Working")


def test_the_switch_sets_the_setting_and_follows_it(viewer, daemon):
    switch = viewer.page.get_by_role("switch", name="Open API")
    expect(switch).to_be_checked()
    switch.click()
    expect(switch).not_to_be_checked()
    assert daemon.request("GET", "/api/sessions").status == 403
    daemon.switch(True)
    expect(switch).to_be_checked()


def test_a_token_is_made_shown_once_audited_and_revoked(viewer, daemon, pane):
    page, other = viewer.page, daemon.open_pane("bash", focus=False)
    viewer.tab("Tokens").click()
    viewer.button("New token").click()
    page.get_by_label("Name", exact=True).fill("deployer")
    page.get_by_label("Run anything").check()
    page.get_by_label("Only in the selected pane").check()
    page.get_by_label("Expires").select_option("In a day")
    viewer.button("Create token").click()
    secret = page.get_by_text(re.compile("^dnt_")).text_content()
    viewer.button("Done").click()
    expect(page.locator("#secret")).to_be_empty()
    expect(page.locator("#tokens li")).to_contain_text(re.compile("deployer.*write in.*Expires"))
    assert secret not in page.content()

    viewer.tab("Audit log").click()
    assert daemon.run(pane, "echo audited", token=secret)["stdout"] == "audited\n"
    assert daemon.request("GET", f"/api/sessions/{other}/read", token=secret).status == 403
    entries = [re.compile("deployerpane.read.*refused"), re.compile("echo auditedpane.run.*exit 0")]
    expect(page.locator("#audit li")).to_contain_text(entries)
    daemon.ok("POST", f"/api/sessions/{pane}/keys", {"text": "unsent"}, token=secret)
    expect(page.locator("#audit li").first).to_contain_text("deployerunsentpane.type")

    viewer.tab("Tokens").click()
    viewer.button("Revoke deployer").click()
    viewer.button("Revoke").click()
    expect(page.get_by_text("No tokens yet")).to_be_visible()
    assert daemon.request("GET", f"/api/sessions/{pane}/read", token=secret).status == 401


def test_the_audit_log_tells_outcomes_and_is_filtered_and_paged(make_viewer, make_daemon):
    daemon = make_daemon()
    build, docs = (daemon.open_pane("bash", label=label) for label in ("build", "docs"))
    first, second = (daemon.agent_token("write", name=name) for name in ("first", "second"))
    daemon.run(build, "(exit 3)", token=first)
    daemon.call("pane.hold", {"pane": build})
    daemon.request("POST", f"/api/sessions/{build}/run", {"command": ": held"}, token=first)
    for number in range(110):
        daemon.run(docs, f": step-{number}.", token=second)
    viewer = make_viewer(daemon).sign_in()
    viewer.tab("Audit log").click()
    entries, form = viewer.page.locator("#audit li"), viewer.page.get_by_role("form", name="Filter")

    expect(entries).to_have_count(100)
    viewer.button("Older entries").click()
    expect(entries.filter(has_text="(exit 3)")).to_contain_text(re.compile(r"buildexit 3\d+ ms"))
    expect(viewer.button("Older entries")).to_be_hidden()

    form.get_by_label("Pane").select_option(build)
    expect(entries).to_contain_text([re.compile("held.*refused"), "exit 3"])
    expect(entries).to_have_count(2)
    form.get_by_label("Pane").select_option("")
    form.get_by_label("Text").fill("STEP-7.")
    expect(entries).to_have_text([re.compile("step-7")])
    form.get_by_label("Token").select_option(daemon.call("token.list")["tokens"][0]["id"])
    expect(viewer.page.get_by_text("No entry matches")).to_be_visible()
    form.get_by_label("Text").fill("")
    expect(entries).to_have_count(2)
    form.get_by_label("To", exact=True).fill("2001-01-01T00:00")
    expect(entries).to_have_count(0)


def test_the_audit_filter_has_revoked_tokens_closed_panes_and_whole_minutes(viewer, daemon):
    closed = daemon.open_pane("bash", label="gone", focus=False)
    daemon.run(closed, "(exit 9)", token=daemon.agent_token("write", name="former"))
    (entry,) = daemon.call("audit.list", {"limit": 1})["entries"]
    daemon.call("token.revoke", {"token": "former"})
    daemon.call("pane.close", {"pane": closed})
    viewer.tab("Audit log").click()
    form, entries = viewer.page.get_by_role("form", name="Filter"), viewer.page.locator("#audit li")
    form.get_by_label("Token").select_option(entry["token"])
    form.get_by_label("Pane").select_option(closed)
    minute = f"{datetime.fromisoformat(entry['time']).astimezone():%Y-%m-%dT%H:%M}"
    for bound in ("From", "To"):
        form.get_by_label(bound, exact=True).fill(minute)
    for words in ("former", "exit 9", "in gone"):
        form.get_by_label("Text").fill("nothing has this")
        expect(entries).to_have_count(0)
        form.get_by_label("Text").fill(words)
        expect(entries).to_contain_text([words])


@pytest.mark.parametrize(("view", "shown"), [("tokens", "Agent tokens"), ("audit", "audit.log")])
def test_a_link_can_name_a_page_even_in_a_narrow_window(make_viewer, daemon, view, shown):
    page = make_viewer(viewport={"width": 500, "height": 600}).page
    page.goto(f"{daemon.call('viewer.link')['url']}&view={view}")
    expect(page.get_by_text(shown)).to_be_visible()


@pytest.mark.parametrize("twice", ["clicks", "keys"])
def test_submitting_twice_makes_one_token_and_shows_its_secret(viewer, daemon, pane, twice):
    viewer.tab("Tokens").click()
    viewer.button("New token").click()
    viewer.page.keyboard.type("once")
    with viewer.daemon_suspended():
        viewer.button("Create token").dblclick() if twice == "clicks" else viewer.enter("\n")
    secret = viewer.page.get_by_text(re.compile("^dnt_")).text_content()
    assert daemon.request("GET", f"/api/sessions/{pane}/read", token=secret).status == 200
    assert len(daemon.call("token.list")["tokens"]) == 1


def test_a_token_is_kept_in_a_real_keyring_until_it_is_revoked(
    make_viewer,
    make_daemon,
    secret_service,  # noqa: F811
):
    daemon = make_daemon(env=secret_service.env)
    viewer = make_viewer(daemon).sign_in()
    viewer.tab("Tokens").click()
    viewer.button("New token").click()
    viewer.page.get_by_label("Name", exact=True).fill("kept")
    viewer.page.get_by_label("dinotty token get").check()
    viewer.button("Create token").click()
    secret = viewer.page.get_by_text(re.compile("^dnt_")).text_content()
    viewer.button("Done").click()
    expect(viewer.page.locator("#tokens li")).to_contain_text("In the keyring")
    assert secret in secret_service.secrets()
    viewer.button("Revoke kept").click()
    viewer.button("Revoke").click()
    until(lambda: secret not in secret_service.secrets())


def test_a_secret_in_a_file_is_not_said_to_be_in_the_keyring(viewer, daemon):
    daemon.agent_token("read", store=True)
    viewer.tab("Tokens").click()
    expect(viewer.page.locator("#tokens li")).to_contain_text("In a file")


def test_it_says_why_the_switch_is_off_while_the_settings_cannot_be_read(make_daemon, make_viewer):
    daemon = make_daemon()
    viewer = make_viewer(daemon).sign_in()
    (daemon.home / "config.toml").write_text("[open_api]\nenabled = False\n")
    expect(viewer.page.locator("#config-error")).to_contain_text("config.toml, line 2")
    expect(viewer.page.get_by_role("switch")).not_to_be_checked()


def test_a_refusal_is_put_to_the_person(viewer, daemon, pane):
    viewer.tab("Tokens").click()
    viewer.button("New token").click()
    viewer.page.get_by_label("Read screens").uncheck()
    viewer.page.get_by_label("Name", exact=True).fill("  ")
    viewer.button("Create token").click()
    expect(viewer.page.get_by_role("dialog")).to_contain_text("Give the token a name")
    viewer.page.get_by_label("Name", exact=True).fill("idle")
    viewer.button("Create token").click()
    expect(viewer.page.get_by_role("dialog")).to_contain_text("at least one")
    viewer.button("Cancel").click()

    daemon.call("pane.resize", {"pane": pane, "cols": 1, "rows": 10})
    expect(viewer.page.locator("#size")).to_have_text("1 × 10")
    viewer.shortcut("D")
    expect(viewer.page.locator("#toasts")).to_contain_text("too small to split")


def test_a_token_named_person_does_not_look_like_the_person(viewer, daemon, pane):
    viewer.enter("true")
    actors = viewer.page.locator("#blocks .actor")
    expect(actors).to_have_text(["You"])
    daemon.until_at_prompt(pane)
    daemon.run(pane, "sleep 600", token=daemon.agent_token("write", name="person"), timeout=500)
    expect(actors).to_have_text(["person", "You"])
    expect(actors.first.locator("use")).to_have_attribute("href", "#icon-key")
    expect(viewer.button("Driven by the token person")).to_be_visible()


def test_hostile_text_stays_text_everywhere(viewer, daemon, pane):
    page, quoted = viewer.page, shlex.quote(HOSTILE)
    header = viewer.pane(pane).locator("header")
    token = daemon.agent_token("read", "write", name=HOSTILE)
    daemon.run(pane, f"mkdir {quoted}; cd {quoted}; printf '\\e]2;%s\\a' {quoted}", token=token)
    expect(header.locator(".name")).to_have_text(HOSTILE)
    expect(header.locator(".detail")).to_have_text(HOSTILE)
    expect(page).to_have_title(f"{HOSTILE} · Dinotty")

    # U+202E would show the rest of the command backwards.
    command = f"echo {quoted}; {report('error', HOSTILE)} # \u202ehs.live"
    daemon.run(pane, command, token=token)
    expect(header).to_contain_text(f"Error{HOSTILE}")
    expect(page.locator("#blocks li")).to_have_count(2)
    block = page.locator("#blocks li").first
    block.locator("summary").click()
    expect(block.get_by_label("Output")).to_have_text(HOSTILE)
    expect(block.locator(".command")).to_contain_text("# \\u202ehs.live")
    expect(block.locator(".actor")).to_have_text(HOSTILE)

    daemon.run(pane, f"read -p {quoted}", return_on_input=True)
    expect(header).to_contain_text(f"Waiting for input{HOSTILE}")
    viewer.tab("Audit log").click()
    expect(page.locator("#audit strong").first).to_have_text(HOSTILE)
    viewer.tab("Tokens").click()
    expect(page.locator("#tokens strong")).to_have_text(HOSTILE)
    viewer.button("Close pane").click()
    expect(page.get_by_role("dialog").get_by_role("heading")).to_have_text(f"Close {HOSTILE}?")
    expect(page.locator("#planted, img[src=x]")).to_have_count(0)
