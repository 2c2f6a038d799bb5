"""A `dinotty` call from inside a pane has the rights of whoever started its process."""

import pytest

from tests.harness.cli import Cli, pane_info
from tests.harness.daemon import until
from tests.harness.systems import linux_only, posix_only

pytestmark = posix_only

OWN = {"terminal:write": ["own"], "terminal:kill": ["own"]}
REFUSED = "only the operator"
# It calls once the test has made the file `go`.
JOB = "until [ -e go ]; do sleep 0.05; done; dinotty token show >out.tmp 2>&1; mv out.tmp out"


@pytest.fixture
def agent(module_daemon, tmp_path):
    class Agent:
        name = tmp_path.name
        token = module_daemon.agent_token("read", "write", "create", "kill", name=name, scopes=OWN)
        opening = {"shell": "bash", "cwd": str(tmp_path)}  # noqa: RUF012
        pane = module_daemon.ok("POST", "/api/tabs", opening, token=token)["pane_id"]

        def run(self, command):
            path = f"/api/sessions/{self.pane}/run"
            return module_daemon.ok("POST", path, {"command": command}, token=self.token)["stdout"]

    return Agent()


def what_the_job_got(folder):
    (folder / "go").touch()
    until((folder / "out").exists, "the job")
    return (folder / "out").read_text()


def typed(daemon, pane, line, folder):
    daemon.until_at_prompt(pane)
    daemon.type(pane, f"{line} >typed.tmp 2>&1; mv typed.tmp typed\r")
    until((folder / "typed").exists, "the typed command")
    return (folder / "typed").read_text().strip()


def test_an_agents_command_has_the_tokens_rights_and_no_more(module_daemon, agent):
    persons = module_daemon.open_pane("bash")
    module_daemon.call("pane.hold", {"pane": persons})
    assert REFUSED in agent.run(f"dinotty pane release --pane {persons}")
    assert REFUSED in agent.run("dinotty token create wider")
    assert REFUSED in agent.run("env -u DINOTTY_PANE dinotty token show")
    assert "does not cover" in agent.run(f"dinotty run --pane {persons} -- true")
    assert pane_info(module_daemon, persons)["held"]
    opened = agent.run("dinotty new --no-focus").strip()
    assert pane_info(module_daemon, opened)["owner"]["name"] == agent.name
    entries = module_daemon.call("audit.list", {"token": agent.name})["entries"]
    refused = {each["action"] for each in entries if each["outcome"] == "refused"}
    assert {"pane.release", "token.create", "token.global"} <= refused


@pytest.mark.parametrize(
    "start",
    [
        "sh -c '{}' &",
        "(sh -c '{}' &)",
        "(env -u DINOTTY_PANE sh -c '{}' &)",
        pytest.param("setsid -f sh -c '{}'", marks=linux_only),
    ],
)
def test_a_job_left_behind_stays_the_tokens_while_the_person_works(
    module_daemon, agent, tmp_path, start
):
    agent.run(start.format(JOB))
    module_daemon.call("pane.take", {"pane": agent.pane})
    assert typed(module_daemon, agent.pane, "dinotty token show", tmp_path) == module_daemon.token
    module_daemon.type(agent.pane, "read line\r")
    assert REFUSED in what_the_job_got(tmp_path)


def test_a_job_that_outlives_its_pane_and_its_token_has_no_rights(module_daemon, agent, tmp_path):
    agent.run(f"(nohup sh -c 'touch up; {JOB}' >/dev/null 2>&1 &)")
    until((tmp_path / "up").exists, "the job's start")
    module_daemon.call("pane.close", {"pane": agent.pane})
    module_daemon.call("token.revoke", {"token": agent.name})
    assert "revoked" in what_the_job_got(tmp_path)


def test_the_persons_job_stays_the_owners_while_an_agent_works(module_daemon, agent, tmp_path):
    typed(module_daemon, agent.pane, f"(sh -c '{JOB}' &); sleep 0.1", tmp_path)
    body = {"command": "read line", "return_on_input": True}
    module_daemon.ok("POST", f"/api/sessions/{agent.pane}/run", body, token=agent.token)
    assert what_the_job_got(tmp_path).strip() == module_daemon.token


def test_in_the_persons_nested_shell_each_keeps_their_own_rights(module_daemon, agent):
    module_daemon.until_at_prompt(agent.pane)
    module_daemon.type(agent.pane, "sh\r")
    assert module_daemon.token in module_daemon.run(agent.pane, "dinotty token show")["stdout"]
    assert REFUSED in agent.run("dinotty token show")
    assert module_daemon.token in module_daemon.run(agent.pane, "dinotty token show")["stdout"]


def test_a_program_that_a_token_opens_a_pane_with_is_the_tokens(module_daemon, agent, tmp_path):
    body = {"argv": ["sh", "-c", JOB], "cwd": str(tmp_path)}
    module_daemon.ok("POST", "/api/tabs", body, token=agent.token)
    assert REFUSED in what_the_job_got(tmp_path)
    assert Cli(module_daemon).ok("token", "show").strip() == module_daemon.token
