"""The daemon's state and settings, through the API."""

import pytest

from dinotty import __version__
from dinotty.terminal import COMPILED
from tests.harness.daemon import RpcError
from tests.harness.programs import need
from tests.harness.systems import posix_only


def is_open(daemon):
    return {200: True, 403: False}[daemon.request("GET", "/api/sessions").status]


def test_a_new_home_starts_closed_and_one_put_opens_it_for_good(make_daemon):
    daemon = make_daemon(config=None)
    status = daemon.call("daemon.status")
    assert status.pop("pid") > 0
    assert status.pop("startedAt") > 0
    assert status.pop("compiled") is COMPILED
    assert status == {
        "version": __version__,
        "port": daemon.port,
        "url": daemon.url,
        "socket": daemon.address,
        "listen": None,
        "home": str(daemon.home),
        "enabled": False,
        "tokenStorage": "file",
        "configError": None,
        "panes": 0,
        "holderPid": None,
        "notices": [],
    }
    assert not is_open(daemon)
    echoed = daemon.ok("GET", "/api/settings") | {"open_api": {"enabled": True}}
    assert daemon.ok("PUT", "/api/settings", echoed) == echoed
    assert is_open(daemon)
    assert is_open(daemon.restart())


def test_an_edit_by_hand_counts_at_once_and_outlives_the_next_change(daemon):
    config = daemon.home / "config.toml"
    config.write_text("version = 1\n\n[open_api]\nenabled = false # mine\n")
    assert not is_open(daemon)
    daemon.ok("PUT", "/api/settings", {"port": 9001})
    assert "enabled = false # mine\n" in config.read_text()
    assert not is_open(daemon)


def test_a_file_broken_meanwhile_is_reported_and_left_alone(daemon):
    config, broken = daemon.home / "config.toml", "[open_api]\nenabled = flase\n"
    config.write_text(broken)
    for verb, body in [("GET", None), ("PUT", {"port": 1})]:
        reply = daemon.request(verb, "/api/settings", body)
        assert reply.status == 409
        assert f"{config}, line 2" in reply.body["error"]
    assert "line 2" in daemon.call("daemon.status")["configError"]
    assert config.read_text() == broken
    reply = daemon.request("GET", "/api/sessions")
    assert (reply.status, f"{config}, line 2" in reply.body["error"]) == (403, True)


@pytest.mark.parametrize("is_link", [False, pytest.param(True, marks=posix_only)])
def test_an_edit_by_hand_is_announced_with_no_request(make_daemon, is_link):
    daemon = make_daemon(start=False)
    config = daemon.home / "config.toml"
    if is_link:
        link, config = config, config.rename(daemon.user_home / "dotfile.toml")
        link.symlink_to(config)

    def replace(text):
        config.with_name("draft").write_text(text, "utf-16")
        config.with_name("draft").replace(config)

    with daemon.start().connect() as control:
        states = ((s["enabled"], bool(s["configError"])) for s in control.subscribe("access.watch"))
        assert next(states) == (True, False)
        for save in (config.write_text, replace):
            save("[open_api]\nenabled = False\n")
            assert (False, True) in states
            save("[open_api]\nenabled = true\n")
            assert (True, False) in states


def test_the_switch_goes_off_though_the_file_is_broken(daemon):
    config = daemon.home / "config.toml"
    good = config.read_text()
    agent = daemon.agent_token("read", "write")
    config.write_text(f"{good}oops")
    reply = daemon.request("PUT", "/api/settings", {"open_api": {"enabled": False}})
    assert reply.status == 409
    assert "the switch is off, but only until" in reply.body["error"]
    assert daemon.request("GET", "/api/tabs", token=agent).status == 403
    assert config.read_text() == f"{good}oops"

    config.write_text(good)
    assert daemon.ok("PUT", "/api/settings", {"port": 9001})["open_api"] == {"enabled": False}
    assert not is_open(daemon)
    daemon.switch(True)
    assert is_open(daemon)


def test_saved_hosts_merge_in_either_spelling(module_daemon):
    host = {"url": "tls://box:1", "tokenFile": "t", "tlsCa": "ca"}
    saved = module_daemon.call("settings.update", {"hosts": {"my_box": host}})
    assert saved["hosts"] == {"my_box": host}
    merged = module_daemon.ok("PUT", "/api/settings", {"hosts": {"my_box": {"tls_ca": None}}})
    assert merged["hosts"] == {"my_box": {"url": "tls://box:1", "token_file": "t", "tls_ca": None}}
    assert module_daemon.ok("PUT", "/api/settings", {"hosts": {"my_box": None}})["hosts"] == {}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"open_api": {"enabled": "true"}}, "open_api.enabled"),
        ({"open_api": True}, "open_api"),
        ({"openapi": {}}, "openapi"),
        ({"port": 65536}, "port"),
        ({"shell": "no-such-shell"}, "no-such-shell"),
        ({"hosts": {"a": {"tls_ca": "ca.pem"}}}, "url"),
        ({"hosts": {"a": {"url": "http://a"}}}, "url"),
    ],
    ids=str,
)
def test_a_bad_setting_changes_nothing(module_daemon, change, cause):
    before = (module_daemon.home / "config.toml").read_bytes()
    reply = module_daemon.request("PUT", "/api/settings", change)
    assert (reply.status, cause in reply.body["error"]) == (400, True), reply.body
    assert (module_daemon.home / "config.toml").read_bytes() == before


def test_the_shell_setting_is_for_the_next_pane(daemon):
    daemon.ok("PUT", "/api/settings", {"shell": need("zsh")})
    daemon.ok("POST", "/api/tabs")
    assert daemon.ok("GET", "/api/sessions")["sessions"][0]["shell_type"] == "zsh"


def test_stop_names_the_running_commands_unless_it_is_forced(daemon):
    pane = daemon.open_pane("bash")
    daemon.type(pane, "echo begun$?; sleep 600\r")
    daemon.until_on_screen(pane, "begun0")
    with pytest.raises(RpcError, match="sleep 600") as refusal:
        daemon.call("daemon.stop")
    assert refusal.value.code == "busy"
    assert daemon.call("daemon.stop", {"force": True}) == {"ok": True}
    assert daemon.stop() == 0
