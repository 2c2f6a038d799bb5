"""The tray's menu and title, for states that the daemon reports."""

from unittest.mock import Mock

import pytest

from dinotty.desktop.menu import State, menu


def test_it_says_why_a_broken_file_keeps_the_switch_off():
    fault = f"/home/{'me' * 20}/.config/dinotty/config.toml, line 2, column 11: Invalid value"
    state = State(config_error=fault)
    assert "config.toml cannot be read" in state.title
    assert "line 2, column 11" in " ".join(item.text for item in menu(state, Mock()))


@pytest.mark.parametrize(
    ("shown", "missing", "can_allow"),
    [
        ("make", [], True),
        ("make\nrm x", [], False),
        ("make " * 300, [], False),
        ("a", ["K"], False),
    ],
)
def test_a_request_can_be_allowed_only_if_the_menu_shows_all_of_it(shown, missing, can_allow):
    request = {"id": "1", "tokenName": "mcp", "shown": shown, "details": [], "missing": missing}
    (item,) = [each for each in menu(State(requests=(request,)), Mock()) if "asks" in each.text]
    assert ("Allow once" in [each.text for each in item.children]) is can_allow
