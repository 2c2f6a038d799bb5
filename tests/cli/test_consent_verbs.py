"""The `requests` and `secret` verbs, and `--secret`."""

import pytest

from tests.harness.cli import Cli
from tests.harness.consent import Agent, ok
from tests.harness.systems import posix_only

pytestmark = posix_only


@pytest.fixture
def person(module_daemon):
    return Cli(module_daemon)


def test_requests_are_shown_whole_and_answered(person, bash):
    agent = Agent(person.daemon, ask=True)
    call = agent.run(bash, "true\n  Host  other # \x1b[2K\u200b", env={"KEY": "value"})
    short = agent.request()["id"][-8:]
    rows = [" ".join(line.split()) for line in person.ok("requests").splitlines()]
    assert rows[1:4] == [
        "Command true",
        "Host other # <U+001B>[2K<U+200B>",
        f"Asked by {agent.name}",
    ]
    assert "Variables KEY" in rows
    person.ok("requests", "refuse", short, "--reason", "No.")
    assert call.result().body == {"error": "the person refused this: No."}
    person.fails(3, "requests", "allow", short)

    call = agent.run(bash, "expr 1 + 1")
    person.ok("requests", "allow", agent.request()["id"], "--entry", "expr")
    assert (ok(call)["stdout"], ok(agent.run(bash, "expr 2 + 2"))["stdout"]) == ("2\n", "4\n")


def test_a_secret_is_read_from_standard_input_and_used_by_name(person, bash):
    agent = Agent(person.daemon)
    person.ok("secret", "set", "KEY", "--token", agent.name, input=b"\xef\xbb\xbfopen sesame\r\n")
    assert person.ok("secret", "list").split() == ["KEY", "file", agent.name]
    run = "run", "--pane", bash
    assert person.ok(*run, "--secret", "KEY", "echo $KEY ${#KEY}") == "[secret:KEY] 11\n"
    person(*run, "--return-on-input", "read -s a; echo ${#a}")
    assert (
        person.ok("send", "--pane", bash, "--secret", "KEY", "--wait", "--return-on-input")
        == "11\n"
    )
    person.ok("secret", "grant", "KEY")
    assert person.json("secret", "list")["secrets"][0]["tokens"] == []
    person.ok("secret", "delete", "KEY")
    person.fails(3, "secret", "delete", "KEY")


def test_at_a_terminal_the_value_is_asked_for_and_not_shown(module_daemon, bash):
    other = module_daemon.open_pane("bash")
    run = f"dinotty run --pane {bash} --secret TYPED -- 'echo ${{#TYPED}}'"
    waiting = module_daemon.run(other, run, until="waits for: dinotty secret set TYPED\n")
    asked = module_daemon.run(bash, "dinotty secret set TYPED", return_on_input=True)
    assert asked["input"]["kind"] == "secret"
    module_daemon.ok("POST", f"/api/sessions/{bash}/keys", {"text": "four words\r", "wait": True})
    assert module_daemon.call("block.wait", {"block": waiting["block_id"]})["stdout"].endswith(
        "\n10\n"
    )
