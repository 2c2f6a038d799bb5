"""Runs in REPLs, which end when the prompt comes back."""

import sys

import pytest

from tests.harness.guests import Seat
from tests.harness.programs import need
from tests.harness.systems import posix_only
from tests.harness.waiters import PYTHON

pytestmark = posix_only


@pytest.fixture(params=["argv", "nested"])
def python(module_daemon, request):
    argv = {"argv": [sys.executable, "-q"]} if request.param == "argv" else {}
    seat = Seat(module_daemon, module_daemon.open_pane(**argv))
    if not argv:
        seat.enter(f"{PYTHON} -q")
    yield seat
    seat.close()


def output(seat, code):
    reply = seat.run(code)
    assert (reply["method"], reply["exit_code"]) == ("prompt_detection", -1), reply
    return reply["stdout"]


def test_python_gives_its_output_without_echo_or_prompt(python):
    assert output(python, "x = 6") == ""
    assert output(python, "x * 7") == "42\n"
    assert output(python, "") == ""
    assert output(python, "print('東京\\n a ', end='!')") == "東京\n a !"
    assert output(python, "for i in range(2): print(i)") == "0\n1\n"
    assert output(python, f"len('{'k' * 150}')") == "150\n"
    assert output(python, "1 / 0").endswith("ZeroDivisionError: division by zero\n")


def test_python_takes_several_lines_as_a_script_would(python):
    code = "def f(n):\n\ta = n\n\n\treturn a * 2\nfor i in (1, 2):\n    print(f(i))\nf(4)\n"
    assert output(python, code) == "2\n4\n8\n"
    assert output(python, f"len('{'k' * 9000}')") == "9000\n"
    assert "SyntaxError" in output(python, "print('no')\nif")


def test_unfinished_code_is_dropped(python):
    assert "KeyboardInterrupt" in output(python, "f(1,")
    assert output(python, "2") == "2\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can prove that Python is busy")
def test_output_that_looks_like_the_prompt_does_not_end_the_run(python):
    code = "import time; print(end='>>> ', flush=True); time.sleep(0.4); print('done')"
    assert output(python, code) == ">>> done\n"


def test_code_may_ask_for_input(python):
    asked = python.enter("input('Name: ')")
    python.type("kiwi\r")
    assert python.finish(asked)["stdout"] == "Name: kiwi\n'kiwi'\n"
    assert python.run("1", return_on_input=True)["method"] == "prompt_detection"


def test_a_half_typed_line_comes_back(python):
    output(python, "x = 6")
    python.type("x * ")
    python.see("x *")
    assert output(python, "x = 7") == ""
    python.see_last_line(">>> x *")
    python.type("3\r")
    python.see("\n21")


def test_a_repl_has_no_folder_or_variables(python):
    request = {"command": "1", "env": {"A": "b"}}
    reply = python.daemon.request("POST", f"/api/sessions/{python.pane}/run", request)
    assert (reply.status, "need a shell" in str(reply.body)) == (400, True)


def test_node_takes_several_lines_as_one(module_daemon):
    seat = Seat(module_daemon, module_daemon.open_pane())
    seat.enter(need("node"))
    assert output(seat, "6 * 7") == "42\n"
    assert output(seat, "function f(n) {\n\treturn n + 1\n}\nf(2)") == "3\n"
    assert output(seat, "await new Promise(done => setTimeout(done, 300, 'late'))") == "'late'\n"
    seat.run(".exit")
    assert seat.result("echo back") == (0, "back\n")


def test_sqlite_takes_a_statement_of_several_lines(module_daemon):
    seat = Seat(module_daemon, module_daemon.open_pane(argv=[need("sqlite3")]))
    assert output(seat, "select\n 6 * 7;\nselect 'a';") == "42\na\n"


def test_node_keeps_a_leading_dot_and_the_indents_in_a_string(module_daemon):
    seat = Seat(module_daemon, module_daemon.open_pane(argv=[need("node")]))
    assert output(seat, "const a = [1, 2]\n  .map(n => n * 2)\na.join()") == "'2,4'\n"
    assert output(seat, "console.log(`  a\n b\nc`), a.length") == "  a\n b\nc\n2\n"
    assert "SyntaxError" in output(seat, "if (a) {\n1")
    assert output(seat, "const b = await 5\nb + 1") == "6\n"


@pytest.mark.parametrize(
    "unfinished",
    [
        "delete from t",
        "delete from t -- all",
        "delete from t where a != 'x",
        "delete from t /* all",
        "create trigger r after insert on t begin\ndelete from t;",
    ],
)
def test_an_unfinished_statement_in_sqlite_is_reported_and_not_run(module_daemon, unfinished):
    seat = Seat(module_daemon, module_daemon.open_pane(argv=[need("sqlite3")]))
    assert output(seat, "create table t(a); insert into t values ('it''s');") == ""
    assert "incomplete statement" in output(seat, unfinished)
    assert output(seat, "insert into t values (2); select count(*) from t;") == "2\n"


def test_a_pending_await_in_node_is_no_question(module_daemon):
    seat = Seat(module_daemon, module_daemon.open_pane(argv=[need("node")]))
    seat.run("globalThis.later = new Promise(done => setTimeout(done, 1000, 'late')); 0")
    reply = seat.run("await later", return_on_input=True)
    assert (reply["method"], reply["stdout"]) == ("prompt_detection", "'late'\n")


def test_unfinished_code_stays_open_where_ctrl_c_might_end_the_repl(module_daemon, tmp_path):
    script = tmp_path / "adder"
    script.write_text(
        "import readline\n"
        "while True:\n"
        "    code = input('adder> ')\n"
        "    while code.strip().endswith('+'):\n"
        "        code += input('... ')\n"
        "    print(eval(code))\n"
    )
    seat = Seat(module_daemon, module_daemon.open_pane(argv=[sys.executable, script]))
    assert "the next run continues it" in output(seat, "1 +")
    assert output(seat, "2") == "3\n"
    assert seat.run("4")["context"] == {"kind": "repl", "program": "adder"}
