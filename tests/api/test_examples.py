"""Runs every example in the catalog. What comes back must fit the schema that is described."""

import sys

import jsonschema
import pytest

from dinotty.api.catalog import METHODS
from dinotty.api.methods.events import EVENTS


@pytest.fixture
def daemon(request, module_daemon):
    """The module's, emptied afterwards, unless the example changes the daemon itself."""
    if request.node.callspec.params["name"].startswith(("daemon.", "settings.", "profile.")):
        yield request.getfixturevalue("make_daemon")()
        return
    yield module_daemon
    for tab in module_daemon.call("tab.list")["tabs"]:
        module_daemon.call("tab.close", {"tab": tab["tab"]})
    for token in module_daemon.call("token.list")["tokens"]:
        module_daemon.call("token.revoke", {"token": token["id"]})


@pytest.mark.parametrize("name", sorted(METHODS))
def test_example(daemon, name):
    pane = daemon.open_pane(label="build", title="build")
    daemon.call("pane.split", {"pane": pane, "argv": [sys.executable, "-c", "input()"]})
    daemon.agent_token("read", "write", name="build", store=True)
    daemon.run(pane, "echo a warning")
    if name == "pane.mouse":
        daemon.run(pane, r"printf '\e[?1000h'; read", return_on_input=True)
    described = daemon.call("api.describe", {"name": name})
    (example,) = described["examples"]
    if name == "secret.delete":
        daemon.call("secret.set", {"name": example["name"], "value": "a value"})
    if name == "request.answer":
        run = {"command": "true", "secrets": ["MISSING"], "timeout": 500}
        daemon.request("POST", f"/api/sessions/{pane}/run", run)
        example["request"] = daemon.call("request.list")["requests"][0]["id"]
    jsonschema.validate(example, described["request"])
    with daemon.connect() as control:
        if described["kind"] == "subscription":
            items = control.subscribe(name, example)
            if name == "events.subscribe":
                daemon.run(pane, "echo hi")
            result = next(items)
        else:
            result = control.call(name, example)
    jsonschema.validate(result, described["result"])


def test_everything_is_listed_and_described(module_daemon):
    daemon = module_daemon
    listed = daemon.call("api.list")
    assert [each["name"] for each in listed["methods"]] == sorted(METHODS)
    assert [each["name"] for each in listed["events"]] == list(EVENTS)
    for entry in listed["methods"] + listed["events"]:
        described = daemon.call("api.describe", {"name": entry["name"]})
        assert described["summary"].endswith(".")
        jsonschema.Draft202012Validator.check_schema(described["result"])
