"""The user's files, hooks and themes work as in any terminal, and the secret stays in the shell."""

import re
import sys
from pathlib import Path

import psutil
import pytest

from dinotty_platform.shells import bash
from tests.harness.programs import missing, need
from tests.harness.shells import ALL, BASHES

every_shell = pytest.mark.parametrize("name", ALL)
AUTOSUGGESTIONS = [
    Path(prefix, "share/zsh-autosuggestions/zsh-autosuggestions.zsh")
    for prefix in ("/usr", "/usr/local", "/opt/homebrew")
]
TRANSIENT_THEME = """{"version": 3, "transient_prompt": {"template": "was> "}, "blocks": [
  {"type": "prompt", "alignment": "left", "segments": [{"type": "text", "template": "posh"}]},
  {"type": "prompt", "alignment": "left", "newline": true,
   "segments": [{"type": "text", "template": "{{ .Code }}> "}]}]}"""


def assert_themed_shell_works(shell, sign):
    assert shell.run("printf end") == (0, "end")
    assert shell.run("echo a\nsh -c 'exit 42'") == (42, "a\n")
    shell.daemon.until_on_screen(shell.pane, sign)
    shell.type("echo half", shows="echo half")
    assert shell.run("echo job") == (0, "job\n")
    shell.until_editing("echo half")
    assert shell.enter("") == ("echo half", 0, "half\n")
    assert "echo job" in shell.screen()
    assert "_dy" not in shell.screen()


@every_shell
def test_starship(open_shell, name, tmp_path):
    need("starship")
    (tmp_path / "theme.toml").write_text('format = "$status\\nstar> "\n[status]\ndisabled = false')
    rc = {
        "bash": 'eval "$(starship init bash)"',
        "zsh": 'eval "$(starship init zsh)"',
        "fish": "starship init fish | source",
    }
    shell = open_shell(name, rc=rc, env={"STARSHIP_CONFIG": str(tmp_path / "theme.toml")})
    assert_themed_shell_works(shell, "42\nstar>")
    shell.output(rc)
    assert shell.run("echo again") == (0, "again\n")


@pytest.mark.parametrize("name", ["bash", "zsh", "fish-4"])
def test_oh_my_posh(open_shell, name, tmp_path):
    need("oh-my-posh")
    (tmp_path / "theme.json").write_text(TRANSIENT_THEME)
    rc = {
        "bash": 'eval "$(oh-my-posh init bash --config ~/theme.json)"',
        "zsh": 'eval "$(oh-my-posh init zsh --config ~/theme.json)"',
        "fish": "oh-my-posh init fish --config ~/theme.json | source",
    }
    assert_themed_shell_works(open_shell(name, rc=rc), "42>")


def test_a_suggestion_is_neither_shown_as_the_command_nor_accepted(open_shell):
    plugin = next(filter(Path.exists, AUTOSUGGESTIONS), None) or missing("zsh-autosuggestions")
    shell = open_shell("zsh", rc=f"source {plugin}")
    shell.output("echo suggested")
    shell.output("clear")
    shell.type("echo sug", shows="echo suggested")
    assert shell.run("echo job") == (0, "job\n")
    assert re.search(r"echo job *\njob", shell.screen())
    shell.until_editing("echo sug")
    assert shell.enter("") == ("echo sug", 0, "sug\n")


@every_shell
def test_prompt_hooks_see_the_status(open_shell, name):
    rc = {
        "bash": "PROMPT_COMMAND='seen=$?'",
        "zsh": "precmd() { seen=$? }",
        "fish": "function fish_prompt; set -g seen $status; end",
    }
    shell = open_shell(name, rc=rc)
    shell.run("sh -c 'exit 9'")
    assert shell.output("echo $seen") == "9\n"
    shell.enter("sh -c 'exit 8'")
    assert shell.output("echo $seen") == "8\n"


def test_an_array_of_prompt_commands(open_shell):
    shell = open_shell("bash", rc="PROMPT_COMMAND=('a=$?; echo hook' 'b=$?; PS1=built')")
    assert shell.run("(exit 9)") == (9, "")
    assert shell.output("echo $a") == "9\n"


@pytest.mark.parametrize("name", BASHES)
def test_a_debug_trap_goes_on_working(open_shell, name):
    shell = open_shell(name, rc="""trap 'echo "about to: $BASH_COMMAND"' DEBUG""")
    assert shell.run("echo a") == (0, "about to: echo a\na\n")
    assert shell.run("echo a || exit") == (0, "about to: echo a\na\n")
    assert shell.enter("echo b") == ("echo b", 0, "about to: echo b\nb\n")


@pytest.mark.parametrize("name", BASHES)
def test_a_debug_trap_can_tell_the_typed_command(open_shell, name):
    rc = "PROMPT_COMMAND='armed=1'; trap '[[ $armed ]] && armed= first=$BASH_COMMAND' DEBUG"
    shell = open_shell(name, rc=rc)
    shell.output("echo job")
    assert shell.enter("echo $first")[2] == "echo $first\n"


def test_zsh_hooks_hear_of_the_real_command(open_shell):
    rc = "preexec() { heard=$1 }; hook() { hooked=$1 }; preexec_functions=(hook)"
    command = "print -r $heard, $hooked"
    assert open_shell("zsh", rc=rc).output(command) == f"{command}, {command}\n"


def test_zsh_reads_its_files_from_where_the_user_keeps_them(open_shell, tmp_path):
    for name, text in {"first/.zshenv": "a=env; ZDOTDIR=~/then", "then/.zshrc": "b=rc"}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    shell = open_shell("zsh", env={"ZDOTDIR": str(tmp_path / "first")})
    assert shell.output("echo $a $b; printenv ZDOTDIR") == f"env rc\n{shell.home}/then\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Git Bash has a home folder of its own")
def test_a_login_bash_reads_the_first_profile(module_daemon, tmp_path, monkeypatch):
    monkeypatch.setattr(bash, "LOGIN_SHELLS", True)
    for name in (".bash_login", ".profile", ".bashrc"):
        (tmp_path / name).write_text(f'loaded+={name}; PS1="[$loaded] "')
    launch = bash.Bash(need("bash"), tmp_path, "secret").launch({"HOME": str(tmp_path)})
    pane = module_daemon.open_pane(argv=launch.argv, env=launch.env)
    module_daemon.until_on_screen(pane, "[.bash_login]")


def test_zsh_in_an_empty_home_asks_nothing_and_writes_nothing(open_shell):
    shell = open_shell("zsh", env={"skip_global_compinit": "1"})
    assert shell.output("echo ${ZDOTDIR-unset}; ls -A") == "unset\n"


@every_shell
def test_the_program_s_folder_is_put_back_on_path(open_shell, name):
    shell = open_shell(name, rc={"sh": "PATH=/usr/bin:/bin", "fish": "set PATH /usr/bin /bin"})
    path, folder = shell.output("printenv PATH; printenv DINOTTY_BIN").split("\n")[:2]
    assert path == f"/usr/bin:/bin:{folder}"


@every_shell
def test_children_never_get_the_secret(open_shell, name):
    shell = open_shell(name, rc={"sh": "set -a; export PS0 PS1 PS2 PROMPT_COMMAND", "fish": ""})
    secret = shell.output("echo $__dinotty_secret").strip()
    assert len(secret) > 8
    assert secret not in shell.output("env")
    assert secret not in shell.enter("env")[2]
    assert not re.search("(?m)^__dinotty", shell.output("env"))
    process = psutil.Process(int(shell.output({"sh": "echo $$", "fish": "echo $fish_pid"})))
    assert secret not in str([process.cmdline(), process.environ()])


@every_shell
def test_listing_the_shell_s_state_does_not_end_the_command(open_shell, name):
    listing = {"sh": "set; typeset -p; typeset -f; alias", "fish": "set; functions fish_prompt"}
    shell = open_shell(name)
    assert shell.output(shell.choose(listing) + "; echo; echo end").endswith("\nend\n")
