"""Panes that start through a command, and tokens that cannot leave them."""

import json
import random
import sys

import pytest

from tests.conftest import SWITCH_ON
from tests.harness.cli import Cli, pane_info
from tests.harness.daemon import until
from tests.harness.desktop import start_app
from tests.harness.systems import posix_only

pytestmark = posix_only

EVERYTHING = ("read", "write", "create", "kill")
# It stays as the shell's parent, as sudo does, and notes what it was started with.
ENTER = """#!/bin/sh
{ pwd; env; } >>"$0.log"
JAIL=in "$@"
exit
"""


def with_profile(make_daemon, folder, *, as_app=False):
    enter = folder / "enter"
    enter.write_text(ENTER)
    enter.chmod(0o700)
    profiles = f"[profiles.jail]\ncommand = {json.dumps([str(enter)])}\n"
    daemon = make_daemon(config=f"shell = 'bash'\n{SWITCH_ON}{profiles}", start=not as_app)
    if as_app:
        daemon.env.pop("DISPLAY", None)
        start_app(daemon, "--background")
    daemon.jailed = daemon.agent_token(*EVERYTHING, name="jailed", profile="jail")
    daemon.wrapper_log = folder / "enter.log"
    return daemon


@pytest.fixture(scope="module")
def daemon(make_module_daemon, tmp_path_factory):
    return with_profile(make_module_daemon, tmp_path_factory.mktemp("jail"))


def opened(daemon, **fields):
    return daemon.ok("POST", "/api/tabs", fields, token=daemon.jailed)["pane_id"]


def run(daemon, pane, command="echo $JAIL", token=None):
    path = f"/api/sessions/{pane}/run"
    return daemon.request("POST", path, {"command": command}, token=token or daemon.jailed)


def test_a_callers_words_variables_and_folder_count_only_inside(daemon, tmp_path):
    folder = tmp_path / "it's $(here)"
    folder.mkdir()
    value = '\'; echo "out" `x` $y\n'
    pane = opened(daemon, shell="sh", cwd=str(folder), env={"CHOSEN": value})
    stdout = run(daemon, pane, 'printf "%s|" "$JAIL" "$PWD" "$CHOSEN"').body["stdout"]
    assert stdout == f"in|{folder}|{value}|"
    program = opened(daemon, argv=["sh", "-c", "echo $JAIL-side; read line"])
    daemon.until_on_screen(program, "in-side")
    assert "CHOSEN" not in daemon.wrapper_log.read_text()
    assert str(folder) not in daemon.wrapper_log.read_text()


def test_any_words_and_values_arrive_exactly(daemon, tmp_path):
    chance = random.Random(26)
    pieces = [*"'\"\\$`;&|<>(){}*?~#!=-\n\t é", "$(id)", "--", "-u", "word"]
    words = ["".join(chance.choices(pieces, k=chance.randrange(6))) for _ in range(60)]
    env = {f"V{number}": word for number, word in enumerate(words)}
    code = "import json, os, sys; json.dump([sys.argv[1:], dict(os.environ)], open('seen', 'w'))"
    pane = opened(daemon, argv=[sys.executable, "-c", code, *words], env=env, cwd=str(tmp_path))
    until(lambda: pane_info(daemon, pane)["status"] == "detached")
    arguments, variables = json.loads((tmp_path / "seen").read_text())
    assert (arguments, {name: variables[name] for name in env}) == (words, env)


def test_a_split_and_a_replaced_shell_stay_in_the_profile(daemon):
    pane = opened(daemon)
    split = Cli(daemon).ok("split", "--pane", pane).strip()
    run(daemon, pane, "cd /usr")
    assert run(daemon, pane, "exec true").body["shell_restarted"]
    assert run(daemon, pane, "echo $JAIL $PWD").body["stdout"] == "in /usr\n"
    assert run(daemon, split).body["stdout"] == "in\n"
    assert pane_info(daemon, split)["profile"] == "jail"


def test_the_token_neither_sees_nor_uses_other_panes(daemon):
    persons = daemon.open_pane("bash")
    tab = pane_info(daemon, persons)["tab"]
    attempts = [
        ("POST", f"/api/sessions/{persons}/run", {"command": "true"}),
        ("GET", f"/api/sessions/{persons}/read", None),
        ("POST", f"/api/tabs/{tab}/pane", {"pane_id": persons}),
        ("DELETE", f"/api/tabs/{tab}", None),
        ("POST", "/api/tabs", {"profile": "other"}),
    ]
    assert [daemon.request(*each, token=daemon.jailed).status for each in attempts] == [403] * 5
    assert persons not in json.dumps(daemon.ok("GET", "/api/tabs", token=daemon.jailed))
    assert "only panes of" in Cli(daemon).fails(1, "pane", "give", "jailed", "--pane", persons)


def test_an_unknown_profile_is_refused_by_name(daemon):
    for path, body in (("/api/tabs", {}), ("/api/tokens", {"name": "x", "capabilities": []})):
        reply = daemon.request("POST", path, body | {"profile": "jial"})
        assert (reply.status, "no profile 'jial'" in reply.body["error"]) == (400, True)


def test_a_command_that_splits_its_words_again_runs_none_of_the_callers(daemon, tmp_path):
    resplit = [sys.executable, "-c", "import os, sys; os.system(' '.join(sys.argv[1:]))"]
    daemon.call("settings.update", {"profiles": {"resplit": {"command": resplit}}})
    pane = daemon.open_pane(profile="resplit", argv=["touch", str(tmp_path / "ran")])
    until(lambda: pane_info(daemon, pane)["status"] == "detached")
    assert not (tmp_path / "ran").exists()


def test_no_restart_or_restore_gives_a_token_more(make_daemon, tmp_path):
    daemon = with_profile(make_daemon, tmp_path, as_app=True)
    pane = opened(daemon)
    by_hand = daemon.open_pane(argv=[str(tmp_path / "enter"), "sh"], label="by hand")
    scoped = daemon.agent_token("write", name="scoped", scopes={"terminal:write": [by_hand]})
    unscoped = daemon.agent_token("write", name="unscoped")
    replaced = daemon.open_pane("bash", label="replaced")
    daemon.until_at_prompt(replaced)
    daemon.type(replaced, f"exec {tmp_path}/enter sh\r")
    assert run(daemon, replaced, token=unscoped).body["stdout"] == "in\n"
    daemon.hand_over()
    assert run(daemon, pane, "exec true").body["shell_restarted"]
    assert run(daemon, pane).body["stdout"] == "in\n"

    daemon.stop()
    start_app(daemon, "--background")
    assert run(daemon, pane).body["stdout"] == "in\n"
    plain = pane_info(daemon, "by hand")["pane"]
    assert run(daemon, plain, token=unscoped).status == 409
    assert pane_info(daemon, "replaced")["held"]
    daemon.call("pane.release", {"pane": plain})
    assert run(daemon, plain, token=scoped).status == 403

    daemon.call("label.set", {"target": pane, "label": "jailed"})
    daemon.call("settings.update", {"profiles": {"jail": None}})
    assert daemon.request("POST", "/api/tabs", {}, token=daemon.jailed).status == 400
    daemon.stop()
    restored = pane_info(start_app(daemon, "--background"), "jailed")
    assert (restored["profile"], restored["owner"], restored["held"]) == (None, None, True)
    assert run(daemon, restored["pane"]).status == 403
