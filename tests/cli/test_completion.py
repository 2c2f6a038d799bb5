"""Completion: what is offered, and that each real shell puts it on the line."""

import re

import pytest

from tests.harness.daemon import until
from tests.harness.systems import posix_only

SET_UP = {
    "bash": 'eval "$(dinotty completions bash)"',
    "zsh": 'eval "$(dinotty completions zsh)"',
    "fish": "dinotty completions fish | source",
    "pwsh": "dinotty completions powershell | Out-String | Invoke-Expression",
}
COMPLETED = [
    ("dinotty blo", "dinotty block"),
    ("dinotty block se", "dinotty block search"),
    ("dinotty pane capture --scr", "dinotty pane capture --scrollback"),
    ("dinotty send --pane bui", "dinotty send --pane builder"),
    ("dinotty close --pane=bui", "dinotty close --pane=builder"),
    ("dinotty events --kind pane.bell,block.f", "dinotty events --kind pane.bell,block.finished"),
    ("echo; dinotty ls --tls-ca ./auth", "authority.pem"),
    ("dinotty new --cwd ./proj", "projects"),
]


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("dinotty s", ["split", "send", "status", "stop", "secret"]),
        (
            "dinotty --json token ",
            ["show", "create", "get", "list", "update", "pause", "resume", "revoke"],
        ),
        ("dinotty close --tab x --t", ["--token-file", "--tls-ca"]),
        ("dinotty run -- ls --", []),
        ("dinotty run --cwd ", [":folders"]),
        ("dinotty api call pane.sc", ["pane.screen", "pane.screenshot", "pane.scrollback"]),
        ("dinotty help block r", ["read"]),
        ("dinotty completions 'z", ["zsh"]),
        ("dinotty token create a --capabilities read,w", ["read,write"]),
        ("dinotty ls --daemon ssh://far --window ", []),
        ("", ["ls"]),
    ],
)
def test_what_is_offered(cli, line, offered):
    answer = [each.split("\t")[0] for each in cli.ok("complete", "--", line).splitlines()]
    assert (answer if line else answer[:1]) == offered


def test_a_label_that_could_be_shell_code_is_offered_as_an_id(cli):
    pane = cli.daemon.open_pane(label="$(touch x)")
    assert cli.ok("complete", "dinotty send --pane ").split("\t")[0] == pane[-8:]


def test_blocks_are_those_of_the_pane_on_the_line(cli, pane):
    block = cli.daemon.run(pane, "echo hi")["block_id"]
    cli.daemon.open_pane()
    assert cli.ok("complete", f"dinotty wait --pane {pane} ") == f"{block[-8:]}\techo hi\n"


def test_without_a_daemon_nothing_is_offered_or_said(cli):
    assert cli("complete", "dinotty send --daemon ./absent --pane ") == (0, "", "")


@posix_only
@pytest.mark.parametrize("shell", SET_UP)
def test_tab_completes_in_the_real_shell(cli, shell):
    daemon = cli.daemon
    (daemon.user_home / "authority.pem").touch()
    (daemon.user_home / "projects").mkdir(exist_ok=True)
    pane = daemon.open_pane(shell, label="builder")
    assert daemon.run(pane, SET_UP[shell])["exit_code"] == 0
    daemon.call("pane.wait", {"pane": pane, "prompt": True})
    for typed, completed in COMPLETED:
        # The mark shows that the text is on the line, and is not only being suggested.
        daemon.type(pane, f"{typed}\t")
        daemon.until_on_screen(pane, completed)
        daemon.type(pane, "%%")
        until(lambda: "%%" in daemon.screen(pane))
        assert re.search(rf"{re.escape(completed)}[ /]?%%", daemon.screen(pane))
        # PSReadLine does not draw while many keys wait, nor for a key that changes nothing.
        daemon.type(pane, "\x7f" * 60 + "x\x7f")
        until(lambda: "%%" not in daemon.screen(pane))
