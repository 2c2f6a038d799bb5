"""Which prompts for a secret, and which requests, bring a notification."""

from dinotty.desktop.notifications import Notifications


def tree(kind, prompt="Password:", *, attended=False):
    pane = {"pane": "pane:1", "label": "deploy\n", "lastBlock": None}
    pane["input"] = kind and {"kind": kind, "prompt": prompt}
    return {"windows": [{"tabs": [{"title": None, "panes": [pane]}]}], "attended": attended}


def counts(*trees):
    notifications = Notifications()
    return [len(notifications.due(each)) for each in trees]


def test_each_request_is_told_once_and_other_input_never():
    assert counts(tree("line"), tree("keys"), tree("secret"), tree("secret")) == [0, 0, 1, 0]
    assert counts(tree("secret"), tree("secret", "Again:"), tree(None), tree("secret")) == [
        1,
        1,
        0,
        1,
    ]


def test_a_request_that_the_person_saw_is_not_told_when_they_go_to_fetch_the_secret():
    assert counts(tree("secret", attended=True), tree("secret")) == [0, 0]


def test_the_text_has_the_panes_name_and_not_the_prompt():
    due = Notifications().due(tree("secret"))
    assert due == ["A command in deploy is waiting for a secret."]


def test_a_request_is_told_once_and_not_to_a_person_who_is_looking():
    first, second = (
        {"id": name, "tokenName": "mcp", "missing": [], "ungranted": []} for name in "12"
    )
    notifications = Notifications()
    assert notifications.due_for_requests([first]) == ["mcp is waiting for your consent."]
    assert notifications.due_for_requests([first]) == []
    notifications.due(tree(None, attended=True))
    assert notifications.due_for_requests([first, second]) == []
