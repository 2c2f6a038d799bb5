"""Parameters as other languages' clients write them, and refusals that say what would be right."""

import pytest

from dinotty.api.catalog import METHODS
from dinotty.api.validation import validate
from dinotty.errors import InvalidRequest


def request(method, **params):
    return validate(params, METHODS[method].request, from_text=False)


def test_null_is_the_default_unless_it_has_a_meaning_or_there_is_no_default():
    assert request("pane.run", command="x", timeout=None, strip_ansi=None) == request(
        "pane.run", command="x"
    )
    assert request("pane.type", keys=None).keys == []
    assert request("block.wait", timeout=None).timeout is None
    with pytest.raises(InvalidRequest, match="command"):
        request("pane.run", command=None)
    with pytest.raises(InvalidRequest, match="port"):
        request("settings.update", port=None)


def test_a_whole_number_may_have_a_decimal_point():
    assert request("pane.run", command="x", timeout=1500.0).timeout == 1500
    for timeout in (1.5, 1e300):
        with pytest.raises(InvalidRequest, match="timeout"):
            request("pane.run", command="x", timeout=timeout)


@pytest.mark.parametrize(
    ("method", "params", "choice"),
    [
        ("pane.screen", {"format": "x"}, "ansi"),
        ("pane.split", {"direction": "up"}, "vertical"),
        ("token.create", {"name": "a", "capabilities": ["x"]}, "terminal:read"),
        ("token.create", {"name": "a", "capabilities": [], "scopes": {"x": []}}, "terminal:read"),
    ],
)
def test_a_bad_choice_is_told_the_good_ones(method, params, choice):
    with pytest.raises(InvalidRequest, match=f"the choices are .*{choice}"):
        request(method, **params)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (rb'{"title": "\ud800"}', "the request is not valid JSON: half of a surrogate pair"),
        ({"argv": ["no-such-program"]}, "no-such-program could not be started: No such program"),
        ({"argv": [""]}, "the pane could not be started: No program is named"),
    ],
)
def test_a_refusal_begins_with_its_cause(module_daemon, body, message):
    assert module_daemon.request("POST", "/api/tabs", body).body["error"].startswith(message)
