"""A secret reaches its run or its hidden prompt, and its value comes back by no way."""

import base64
import json
import os
import shlex
import sys
import uuid

import psutil
import pytest

from tests.harness.accounts import UID, USER, with_trial_user
from tests.harness.consent import Agent, ok
from tests.harness.daemon import until
from tests.harness.guests import SHELLS
from tests.harness.keyring import secret_service  # noqa: F401
from tests.harness.programs import need
from tests.harness.sshd import running_sshd
from tests.harness.systems import posix_only

pytestmark = posix_only

CORE = "Zq7vK2mXw9Lp4RtY"
VALUE = f"sk-{CORE}/+ '\"$x\\é"
LABEL = "[secret:KEY]"
BRIEF = 50


@pytest.fixture(scope="module", autouse=True)
def stored(module_daemon):
    module_daemon.ok("PUT", "/api/secrets/KEY", {"value": VALUE})


@pytest.fixture
def agent(module_daemon):
    return Agent(module_daemon, secrets=["KEY"])


def new_name():
    return f"S_{uuid.uuid4().hex[:8]}"


def files_with(text, *folders):
    """Not the file that stands in for the keyring, which these tests' daemon lacks."""
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [p for p in files if p.name != "secrets.json" and text.encode() in p.read_bytes()]


def assert_reaches_only_the_run(daemon, pane, home):
    """While the run goes on, and afterwards."""
    check = 'printf %s "$KEY" | cksum; printenv KEY; head -n1 >/dev/null'
    expected = os.popen(f"printf %s {shlex.quote(VALUE)} | cksum").read()
    waiting = daemon.run(pane, check, secrets=["KEY"], until=r"secret:KEY\]\n")
    assert waiting["stdout"] == f"{expected}{LABEL}\n"
    assert files_with(CORE, daemon.home, home) == []
    command_lines = (each.info["cmdline"] for each in psutil.process_iter(["cmdline"]))
    assert [words for words in command_lines if CORE in " ".join(words or ())] == []
    daemon.ok("POST", f"/api/sessions/{pane}/keys", {"keys": ["Enter"], "wait": True})
    assert "secret:" not in daemon.run(pane, "env; set; history")["stdout"].replace(
        r"secret:KEY\]", ""
    )
    daemon.run(pane, "exit")
    assert files_with(CORE, daemon.home, home) == []


@pytest.mark.parametrize("name", ["bash", "bash-legacy", "zsh", "fish"])
def test_it_is_a_variable_of_one_run_and_in_no_file_or_command_line(open_shell, name):
    shell = open_shell(name)
    shell.output("")
    shell.daemon.until_at_prompt(shell.pane)
    # A stopped shell leaves the run as it was handed over.
    (process := psutil.Process(shell.call("pane.get")["pid"])).suspend()
    staged = shell.daemon.run(shell.pane, "true", secrets=["KEY"], timeout=BRIEF)
    found = files_with(CORE, shell.daemon.home)
    process.resume()
    assert (found, shell.result(staged["block_id"])) == ([], (0, ""))
    for ending in "set -e; false", "exec true":
        shell.run(f"true\n{ending}", secrets=["KEY"])
        assert (files_with(CORE, shell.daemon.home), shell.run("printenv KEY")) == ([], (1, ""))
    assert_reaches_only_the_run(shell.daemon, shell.pane, shell.home)


@pytest.mark.parametrize("name", ["dash", "bash", "zsh", "fish", "ssh"])
def test_so_it_is_in_a_shell_without_hooks(open_shell, tmp_path, name):
    shell = open_shell("bash")
    with running_sshd(tmp_path) as sshd:
        shell.run(sshd.command() if name == "ssh" else SHELLS[name])
        assert_reaches_only_the_run(shell.daemon, shell.pane, shell.home)


@pytest.mark.parametrize(("name", "echo"), [("pwsh", "$env:KEY"), ("nu", "print $env.KEY?")])
def test_so_it_is_in_powershell_and_nushell(open_shell, name, echo):
    shell = open_shell(name)
    assert shell.output(echo, secrets=["KEY"]) == f"{LABEL}\n"
    shell.daemon.run(shell.pane, "head -n1", secrets=["KEY"], return_on_input=True)
    assert files_with(CORE, shell.daemon.home, shell.home) == []
    shell.type("\r")
    assert shell.output(echo).strip() == ""


def test_it_is_masked_on_every_way_out(module_daemon, agent, open_shell):
    shell = open_shell("bash", cols=20)
    command = r"""
        echo "$KEY"; echo "$KEY" | fold -w 7; echo "$KEY" | grep --color=always vK2
        printf %s "${KEY:0:12}"; sleep 0.1; echo "${KEY:12}"
        echo "user:$KEY" | base64 -w 16; printf %s "$KEY" | jq -sRr @uri
        printf '\e]2;%s\a' "$KEY"; echo "$KEY" > copy; bash -c 'sleep 60; :' "$KEY" &
    """
    with module_daemon.connect() as control:
        events = control.subscribe("events.subscribe", {"kinds": ["pane.titleChanged"]})
        replies = [ok(agent.run(shell.pane, command, secrets=["KEY"])), next(events)]
    assert replies[0]["stdout"].count(LABEL) == 6
    replies.append(ok(agent.run(shell.pane, f": {shlex.quote(CORE[:5])}; cat copy")))
    for method in "pane.read", "block.list", "pane.get", "pane.jobs", "audit.list":
        replies.append(shell.call(method))
    assert CORE[4:12] not in json.dumps(replies)
    assert LABEL in str(replies[1])
    assert shell.call("block.search", regex=CORE[4:12])["matches"] == []
    assert open_shell("zsh").output("cat copy") == f"{LABEL}\n"


@pytest.mark.parametrize("is_nested", [False, True])
def test_it_is_masked_in_pipes(bash, module_daemon, is_nested):
    """A nested shell's pipes come over the terminal as base64, which must arrive whole."""
    if is_nested:
        module_daemon.run(bash, "bash --norc")
    command = 'printf %s "${KEY:0:2}"; sleep 0.1; echo "${KEY:2}"; printf "%s sk" "$KEY" >&2'
    piped = module_daemon.run(bash, command, secrets=["KEY"], encoding="base64")
    outputs = [base64.b64decode(piped[name]).decode() for name in ("stdout", "stderr")]
    assert outputs == [f"{LABEL}\n", f"{LABEL} sk"]


def test_the_start_of_a_value_is_given_when_its_program_ends(module_daemon):
    pane = module_daemon.open_pane(argv=["printf", VALUE[:12]])
    module_daemon.until_on_screen(pane, VALUE[:12])


def test_a_confined_pane_learns_nothing_from_the_start_of_a_value(module_daemon):
    module_daemon.call("settings.update", {"profiles": {"plain": {"command": ["env"]}}})
    pane = module_daemon.open_pane("bash", profile="plain")
    start, rest = map(shlex.quote, (VALUE[:12], VALUE[12:]))
    command = f"printf %s {start}; read -s; echo {rest}"
    for secrets, shown in ([], VALUE[:12]), (["KEY"], ""):
        asked = module_daemon.run(pane, command, secrets=secrets, return_on_input=True)
        module_daemon.type(pane, "\r")
        ended = module_daemon.call("block.wait", {"block": asked["block_id"]})
        assert (asked["stdout"], ended["stdout"]) == (shown, f"{LABEL}\n")


def test_it_is_masked_in_a_repl(bash, module_daemon):
    module_daemon.run(bash, f"{sys.executable} -q", secrets=["KEY"])
    assert module_daemon.run(bash, "import os; print(os.environ['KEY'])")["stdout"] == f"{LABEL}\n"
    assert module_daemon.run(bash, f"print({VALUE[:12]!r})")["stdout"] == f"{VALUE[:12]}\n"


@pytest.mark.parametrize("is_nested", [False, True])
def test_a_value_that_is_written_into_a_command_is_masked_too(
    module_daemon, bash, agent, is_nested
):
    name, value = new_name(), uuid.uuid4().hex
    module_daemon.ok("PUT", f"/api/secrets/{name}", {"value": value})
    if is_nested:
        module_daemon.run(bash, need("dash"))
    assert ok(agent.run(bash, f"echo {value}"))["stdout"] == f"[secret:{name}]\n"
    seen = [module_daemon.call(each, {"pane": bash}) for each in ("pane.read", "block.list")]
    assert value not in json.dumps(seen)
    assert files_with(value, module_daemon.home) == []


def test_a_missing_secret_is_asked_for_and_the_run_goes_on(module_daemon, bash):
    first, second = new_name(), new_name()
    agent = Agent(module_daemon, secrets=[first])
    call = agent.run(bash, f"echo ${first}", secrets=[first])
    assert agent.request(waiting=True)["missing"] == [first]
    module_daemon.ok("PUT", f"/api/secrets/{first}", {"value": uuid.uuid4().hex})
    assert (ok(call)["stdout"], agent.requests()) == (f"[secret:{first}]\n", [])

    call = agent.run(bash, f"echo ${second}", secrets=[second])
    path = f"/api/requests/{agent.request(waiting=True)['id']}"
    assert module_daemon.request("POST", path, {"allow": True}).status == 400
    agent.answer(values={second: uuid.uuid4().hex})
    assert ok(call)["stdout"] == f"[secret:{second}]\n"


def test_a_secret_is_granted_once_or_from_now_on(module_daemon, bash):
    agent = Agent(module_daemon)
    assert agent.allowed(agent.run(bash, 'echo "$KEY"', secrets=["KEY"]))["stdout"] == f"{LABEL}\n"
    call = agent.run(bash, 'echo "$KEY"', secrets=["KEY"])
    assert agent.answer(always=True)["ungranted"] == ["KEY"]
    ok(call)
    ok(agent.run(bash, "true", secrets=["KEY"]))
    module_daemon.ok("PUT", "/api/secrets/KEY", {"tokens": []})
    module_daemon.until_at_prompt(bash)
    agent.unanswered(agent.run(bash, "true", secrets=["KEY"], timeout=BRIEF))


def test_only_the_operator_manages_secrets_and_none_is_given_back(module_daemon, agent):
    for verb, path in ("GET", ""), ("PUT", "/KEY"), ("DELETE", "/KEY"):
        assert module_daemon.request(verb, f"/api/secrets{path}", token=agent.token).status == 403
    assert CORE not in json.dumps(module_daemon.ok("GET", "/api/secrets"))
    assert module_daemon.request("GET", "/api/secrets/KEY").status == 405


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("A-B", "long enough", "name"),
        ("A", "tiny", "at least 6"),
        ("A", "long\0enough", "NUL"),
        ("A", "dinotty", "cannot be masked"),
        ("A", "x" * 20_000, "16384"),
    ],
)
def test_a_secret_that_could_not_be_used_is_refused(module_daemon, name, value, cause):
    reply = module_daemon.request("PUT", f"/api/secrets/{name}", {"value": value})
    assert (reply.status, cause in reply.body["error"]) == (400, True), reply.body


@pytest.mark.parametrize(
    "command", ["true", "read -p 'Password: ' a", "read -ep 'Password: ' a", "PS1='Password: '"]
)
def test_it_is_not_typed_where_input_shows(agent, bash, command):
    ok(agent.run(bash, command, return_on_input=True))
    reply = agent.keys(bash, secret="KEY").result()
    assert (reply.status, "hiding its input" in reply.body["error"]) == (409, True)


def test_it_is_typed_into_sudos_prompt(module_daemon, bash, tmp_path):
    agent = Agent(module_daemon, ask=True, secrets=["KEY"])
    become = ["setpriv", f"--reuid={UID}", f"--regid={UID}", "--clear-groups"]
    command = shlex.join([*with_trial_user(tmp_path, VALUE), *become, "sudo", "id", "-un"])
    asked = agent.allowed(agent.run(bash, command, return_on_input=True))
    assert asked["input"]["kind"] == "secret", asked
    answered = ok(agent.keys(bash, secret="KEY", block_id=asked["block_id"], wait=True))
    assert (answered["exit_code"], answered["stdout"].split()) == (0, ["root"])
    assert files_with(CORE, module_daemon.home) == []


def test_it_is_typed_into_sshs_prompt_and_into_sudos_on_the_far_side(agent, bash, tmp_path):
    wrapper = with_trial_user(tmp_path, VALUE)
    with running_sshd(tmp_path, wrapper=wrapper, passwords=True) as sshd:
        login = sshd.command("-t", "-l", USER, "-o", "PubkeyAuthentication=no", "sudo id -un")
        ok(agent.run(bash, login, return_on_input=True))
        assert "[sudo]" in ok(agent.keys(bash, secret="KEY", wait=True))["input"]["prompt"]
        answered = ok(agent.keys(bash, secret="KEY", keys=["Enter"], wait=True))
    assert (answered["exit_code"], answered["stdout"].split()[0]) == (0, "root")


def test_it_is_kept_in_the_keyring_and_masked_after_a_crash(make_daemon, secret_service):  # noqa: F811
    daemon = make_daemon(env=secret_service.env)
    assert daemon.ok("PUT", "/api/secrets/KEY", {"value": VALUE})["stored_in"] == "keyring"
    assert VALUE in secret_service.secrets()
    pane = daemon.open_pane("bash")
    command = 'echo "$KEY"; printf %s "${KEY:0:12}"; read -s; echo "${KEY:12}"'
    daemon.run(pane, command, secrets=["KEY"], return_on_input=True)
    daemon.crash()
    daemon.start()
    daemon.type(pane, "\r")
    assert daemon.run(pane, 'echo "$KEY"', secrets=["KEY"])["stdout"] == f"{LABEL}\n"
    screen = daemon.screen(pane)
    assert (screen.count(LABEL), CORE[:5] in screen, CORE[-5:] in screen) == (3, False, False)
    assert CORE not in (daemon.home / "secrets.json").read_text()
    assert files_with(CORE, daemon.home) == []
    daemon.ok("DELETE", "/api/secrets/KEY")
    assert VALUE not in secret_service.secrets()


def test_a_keyring_that_answers_late_is_waited_for(make_daemon, secret_service):  # noqa: F811
    daemon = make_daemon(env={**secret_service.env, "DINOTTY_TOKEN": "a" * 64})
    daemon.ok("PUT", "/api/secrets/KEY", {"value": VALUE})
    daemon.stop()
    with secret_service.frozen():
        pane = daemon.start().open_pane("bash")
    until(lambda: daemon.run(pane, f"echo {shlex.quote(VALUE)}")["stdout"] == f"{LABEL}\n")
