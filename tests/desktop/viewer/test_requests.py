"""The person's decisions in the viewer: requests, secrets, and tokens with limits."""

import re

import pytest
from playwright.sync_api import expect

from tests.harness.consent import Agent, ok
from tests.harness.programs import need
from tests.harness.systems import posix_only

pytestmark = posix_only


def test_a_request_is_shown_whole_and_takes_each_of_the_three_answers(viewer, daemon, pane):
    agent, card = Agent(daemon, ask=True), viewer.page.locator("#requests > li")
    viewer.button("Side panel").click()
    viewer.page.keyboard.type(": half")
    long = f"echo {'x' * 5000} <b id=planted>" + "\n: \u202ehs.live; echo last"
    call = agent.run(pane, long, env={"MODE": "fast"})
    expect(viewer.page).to_have_title(f"● {agent.name} asks to run a command · Dinotty")
    viewer.has_keyboard(pane)
    viewer.page.locator("#waiting button").click()
    command = card.get_by_label("Command")
    assert command.text_content() == long.replace("\u202e", "<U+202E>")
    assert command.evaluate("(box) => box.scrollHeight <= box.clientHeight")
    expect(card).to_contain_text(re.compile(f"Folder{daemon.user_home}Host.*VariablesMODE"))
    expect(viewer.button("Always allow")).to_be_hidden()
    card.get_by_label("Reason").fill("Too long.")
    viewer.button("Refuse").click()
    assert (call.result().status, "Too long." in call.result().body["error"]) == (403, True)

    for answer in ("Allow once", "Always allow"):
        call = agent.run(pane, "echo hello")
        expect(card).to_contain_text("begin with “echo")
        viewer.button(answer).click()
        assert ok(call)["stdout"] == "hello\n"
        expect(card).to_have_count(0)
    assert ok(agent.run(pane, "echo hello"))["stdout"] == "hello\n"

    viewer.tab("Tokens").click()
    viewer.page.get_by_role("button", name="Ask again before echo").click()
    expect(viewer.page.locator("#tokens code")).to_have_count(0)
    assert daemon.call("token.list")["tokens"][0]["allow"] == []


def test_a_request_that_has_just_moved_under_the_pointer_cannot_be_allowed(
    make_viewer, daemon, pane
):
    agent, viewer = Agent(daemon, ask=True), make_viewer()
    for command in ("echo first", "echo second"):
        agent.unanswered(agent.run(pane, command, timeout=50))
    viewer.page.clock.install()
    viewer.sign_in()
    expect(viewer.button("Allow once").last).to_be_enabled()
    viewer.page.clock.pause_at(viewer.page.evaluate("Date.now()") / 1000 + 60)
    agent.answer(agent.request(command="echo first"), allow=False)
    expect(viewer.button("Allow once")).to_have_count(1)
    expect(viewer.button("Allow once")).to_be_disabled()
    viewer.page.clock.resume()
    expect(viewer.button("Allow once")).to_be_enabled()


def test_a_secret_is_entered_for_a_request_and_then_granted_changed_and_deleted(
    viewer, daemon, pane
):
    page, agent = viewer.page, Agent(daemon)
    call = agent.run(pane, 'echo "${#DEPLOY_KEY}"', secrets=["DEPLOY_KEY"])
    page.get_by_label("Value of DEPLOY_KEY").fill("first-value")
    viewer.button("Allow once").click()
    assert ok(call)["stdout"] == "11\n"

    viewer.tab("Tokens").click()
    expect(page.locator("#secrets li")).to_contain_text("For no token yet")
    viewer.button("Change DEPLOY_KEY").click()
    page.get_by_label("Value", exact=True).click()
    viewer.paste("two\nlines of a key")
    expect(page.locator("#toasts")).to_contain_text("several lines")
    page.get_by_label("Value", exact=True).fill("the-second-value")
    page.get_by_role("checkbox", name=agent.name).check()
    viewer.button("Save").click()
    expect(page.locator("#secrets li")).to_contain_text(f"For {agent.name}")
    assert ok(agent.run(pane, 'echo "${#DEPLOY_KEY}"', secrets=["DEPLOY_KEY"]))["stdout"] == "16\n"
    expect(page.get_by_label("Value", exact=True)).to_have_value("")

    viewer.button("New secret").click()
    page.get_by_label("Name of its variable").fill("DEPLOY_KEY")
    page.get_by_label("Value", exact=True).fill("an-accident")
    viewer.button("Save").click()
    expect(page.get_by_role("dialog")).to_contain_text("stored already")
    viewer.button("Cancel").click()
    viewer.button("Delete DEPLOY_KEY").click()
    viewer.button("Delete").click()
    expect(page.locator("#secrets li")).to_have_count(0)


def create_token(viewer, name, fill_in):
    viewer.tab("Tokens").click()
    viewer.button("New token").click()
    viewer.page.get_by_label("Name", exact=True).fill(name)
    fill_in(viewer.page.get_by_label)
    viewer.button("Create token").click()
    token = viewer.page.get_by_text(re.compile("^dnt_")).text_content()
    viewer.button("Done").click()
    return token


def test_a_token_for_the_selected_pane_has_no_other_and_namesakes_differ(viewer, daemon, pane):
    def fill_in(field):
        field("Run anything").check()
        field("Only in the selected pane").check()
        field("Ask me before").check()
        field("Except for those").fill(" git status \n\nnpm test\n")

    create_token(viewer, "twin", fill_in)
    (made,) = daemon.call("token.list")["tokens"]
    assert list(made["scopes"].values()) == [[pane], [pane]]
    assert (made["ask"], made["allow"]) == (True, ["git status", "npm test"])
    daemon.agent_token("read", name="twin")
    names = [f"twin ({each['id'][-4:]})" for each in daemon.call("token.list")["tokens"]]
    expect(viewer.page.locator("#tokens strong")).to_have_text(names)


@pytest.mark.skipif("sys.platform != 'linux'")
def test_a_sandboxed_token_is_made_in_one_step_and_its_pane_shows_the_profile(viewer, daemon):
    need("bwrap")
    project = daemon.user_home / "project"
    project.mkdir(exist_ok=True)

    def fill_in(field):
        field("Its commands run").select_option("In a new sandbox")
        field("Folders that it may change").fill("~/project")

    token = create_token(viewer, "boxed", fill_in)
    inside = daemon.ok("POST", "/api/tabs", {"title": "inside"}, token=token)["pane_id"]
    daemon.run(inside, "touch ~/project/made ~/escaped", token=token)
    assert (project / "made").exists()
    assert not (daemon.user_home / "escaped").exists()
    viewer.tab("inside").click()
    expect(viewer.pane(inside).locator(".profile")).to_have_text("boxed")
