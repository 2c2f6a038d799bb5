"""psql, redis-cli, irb, IPython and gdb take exactly the code sent, here and behind a real sshd."""

import os
import shlex
import sys

import pytest

from tests.harness.cases import cases, check_steps
from tests.harness.databases import running_postgres, running_redis
from tests.harness.guests import Seat
from tests.harness.programs import need
from tests.harness.systems import linux_only

pytestmark = linux_only

LONG = "k" * 300
UNFINISHED = "the unfinished end of the code was not run"


@pytest.fixture(scope="module")
def psql():
    with running_postgres("my-app") as argv:
        yield argv


@pytest.fixture(scope="module")
def redis():
    with running_redis() as argv:
        yield argv


class Repl(Seat):
    def output(self, code):
        reply = self.run(code)
        outcome = reply["method"], reply["exit_code"], reply["context"]["kind"]
        assert outcome == ("prompt_detection", -1, "repl"), (reply, self.screen())
        return reply["stdout"]


@pytest.fixture(params=["direct", "ssh"])
def start(request, module_daemon, tmp_path):
    repl = Repl(module_daemon, module_daemon.open_pane(cwd=tmp_path))

    def start(*argv):
        if request.param == "ssh":
            repl.run(request.getfixturevalue("sshd").command())
        repl.greeting = repl.output(shlex.join(argv))
        return repl

    yield start
    repl.close()


def test_psql(start, psql):
    repl = start(*psql, "-At")
    assert repl.output("select\n  'a\tb';") == "a\tb\n"
    body = "as $$\nbegin\n\n\treturn 7;\nend\n$$ language plpgsql;\nselect f();"
    assert repl.output(f"create or replace function f() returns int {body}").endswith("N\n7\n")
    assert repl.output("begin;") == "BEGIN\n"
    assert repl.output(f"select length('{LONG}');") == "300\n"
    assert UNFINISHED in repl.output("select 1")
    assert repl.output("select 2;\nrollback;") == "2\nROLLBACK\n"
    assert repl.output(r"\set PROMPT1 'What next? '") == ""
    assert repl.output("select 3;") == "3\n"


@pytest.mark.parametrize("code", [r"\password", r"\! cat", r"\! vim -u NONE"])
def test_what_psql_starts_or_asks_gets_no_run(start, psql, code):
    repl = start(*psql)
    reply = repl.run(f"{code}\nselect 'typed';", timeout=700)
    assert reply["method"] == "timeout"
    repl.assert_refuses_runs()
    assert "typed" not in repl.screen()


def test_redis_cli(start, redis):
    repl = start(*redis)
    assert repl.output("select 1") == "OK\n"
    assert repl.output(f"set a {LONG}\nstrlen a") == "OK\n(integer) 300\n"
    assert repl.output("multi\nping\nexec") == "OK\nQUEUED\n1) PONG\n"
    assert "cannot be given a tab" in repl.output('set a "x\ty"')
    assert repl.output("strlen a") == "(integer) 300\n"


def test_irb(start):
    repl = start(need("irb"))
    assert repl.output("def twice(n)\n  n * 2\nend") == "=> :twice\n"
    assert repl.output("puts twice(21)") == "42\n=> nil\n"
    assert repl.output(f"'{LONG}'.size") == "=> 300\n"
    assert repl.output("a = 'x\ty'.size") == "=> 3\n"
    assert repl.output("if a\n  <<TEXT\none\n    two\nTEXT\nend") == '=> "one\\n    two\\n"\n'
    assert UNFINISHED in repl.output("def broken")
    assert repl.output("a") == "=> 3\n"


def test_ipython(start):
    repl = start(need("ipython3"), "--no-banner", "--HistoryManager.enabled=False")
    assert repl.greeting.endswith("In [1]: ")
    assert repl.output("for n in (1, 2):\n    print(n)\nprint('done')") == "1\n2\ndone\n"
    assert repl.output("def f():\n\tif n:\n\t\tx = 1\n\n\treturn 'a\tb'") == ""
    assert repl.output(f"print(f(), len('{LONG}'))") == "a\tb 300\n"
    assert UNFINISHED in repl.output("f(1,")
    assert repl.enter("name = input('Name: ')")["input"]["prompt"] == "Name: "


def test_a_password_prompt_that_the_code_quotes_gets_no_run(start):
    repl = start(sys.executable, "-q")
    asked = repl.enter("import getpass; word = getpass.getpass(prompt='Password> ')")
    assert asked["stdout"] == "Password> "
    repl.assert_refuses_runs()


def test_gdb(start):
    repl = start(need("gdb"), "-q", "-nx", need("true"))
    assert repl.output("if 1\necho yes\\n\nend") == "yes\n"
    assert "Breakpoint 1" in repl.output("break *0x1000")
    assert repl.output("commands\nsilent\nend").endswith('just "end".\n')
    assert repl.output("echo " + "row\\n" * 100) == "row\n" * 100
    assert UNFINISHED in repl.output("while 1")
    assert "y or n" in repl.enter("delete")["input"]["prompt"]


@pytest.mark.parametrize(
    "case",
    [case for case in cases("prompts.jsonl") if case["shells"] == ["bash"]],
    ids=lambda case: case["name"],
)
def test_case(open_shell, tmp_path, case):
    # Debian installs IPython under another name than the cases use.
    (tmp_path / "ipython").symlink_to(need("ipython3"))
    path = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    check_steps(case, open_shell("bash", env={"PATH": path}).run)
