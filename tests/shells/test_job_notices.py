"""What a shell says of background jobs is no part of a run's output."""

import pytest

from tests.harness.daemon import until
from tests.harness.shells import ALL, BASHES, BOURNE, FISHES
from tests.harness.systems import linux_only

bourne = pytest.mark.parametrize("name", BOURNE)

# A job that ends once it is told to, and a program that tells it and outlives it.
HELD = "sh -c 'until rm go 2>/dev/null; do sleep 0.01; done'"
OUTLIVE = "sh -c 'touch go; while kill -0 $0 2>/dev/null; do sleep 0.01; done'"
JOBS = [
    HELD,
    f"({HELD}; exit 3)",
    f"false | {HELD}",
    f"for i in 1; do if true; then {HELD}; else :; fi; done",
    f"case a in b) :;; a) {HELD};; esac",
    f"while true; do {HELD}; break; done",
    f"{HELD} 'two\nlines' \"it's\"",
    f"{HELD} \\;",
    f"{HELD} $((1<<b))",
]
LOOKALIKES = "[1] 42\n[1]+  Done                    sleep 1\n[1]  + done       sleep 1\n"


@bourne
def test_a_job_ends_in_the_same_run_or_a_later_one(open_shell, name):
    shell = open_shell(name)
    for job in [*(f"{job} &" for job in JOBS), f"{HELD} <<'Z' &\nit's\nZ"]:
        assert shell.output(f"{job}\nprintf a; {OUTLIVE} $!; echo b; wait; echo c") == "ab\nc\n"
        assert shell.output(job) == ""
        assert shell.output(f"cd .; {OUTLIVE} $!; echo b") == "b\n", job


@pytest.mark.parametrize("name", ALL)
def test_a_job_is_killed_from_another_folder(open_shell, name):
    shell = open_shell(name)
    assert shell.output("sleep 300 &") == ""
    kill = {"sh": f"kill %1; {OUTLIVE} $!", "fish": f"kill $last_pid; {OUTLIVE} $last_pid"}
    assert shell.output(f"mkdir sub; cd sub; {shell.choose(kill)}; echo a") == "a\n"
    assert shell.output("jobs | wc -l").strip() == "0"
    assert "sleep 300" in shell.screen().partition("mkdir sub")[2]


@bourne
def test_a_run_that_is_cut_short_has_no_news(open_shell, name):
    shell = open_shell(name)
    assert shell.run("sleep 0.01 & sleep 0.02 & wait") == (0, "")
    assert shell.run(f"set -e; {HELD} & {OUTLIVE} $!; false; echo no") == (1, "")


@bourne
def test_a_line_that_only_looks_like_news_stays(open_shell, name):
    shell = open_shell(name)
    shell.write("log", LOOKALIKES)
    assert shell.output("cat log") == LOOKALIKES
    assert shell.output("sleep 300 & echo '[1]' 42") == "[1] 42\n"
    assert shell.output("cat log") == LOOKALIKES
    assert shell.output(f"{HELD} &") == ""
    assert shell.output(f"cat log; {OUTLIVE} $!; wait $!") == LOOKALIKES
    assert shell.output(f"{HELD} & printf %s '{LOOKALIKES}'; {OUTLIVE} $!") == LOOKALIKES
    assert "sleep 300" in shell.output("sleep 200 & jobs")


@pytest.mark.parametrize("name", BASHES)
def test_bash_tells_a_run_that_asks(open_shell, name):
    assert "Done" in open_shell(name).output(f"{HELD} & {OUTLIVE} $!; jobs")


@pytest.mark.parametrize("name", FISHES)
def test_fish_tells_only_of_a_crash(open_shell, name):
    shell = open_shell(name)
    assert shell.run("sh -c 'kill $$'") == (143, "")
    assert "SIGSEGV" in shell.run("sh -c 'ulimit -c 0; kill -SEGV $$'")[1]


def notes(shell, command):
    return shell.daemon.run(shell.pane, command).get("job_notes", [])


@pytest.mark.parametrize("name", ALL)
def test_a_reply_tells_once_of_a_job_that_has_failed(open_shell, name):
    shell = open_shell(name)
    last = shell.choose({"sh": "$!", "fish": "$last_pid"})
    assert notes(shell, f"{HELD} >log 2>&1 &") == notes(shell, f"{OUTLIVE} {last}") == []
    assert notes(shell, f"{HELD[:-1]}; exit 3' >log 2>&1 &") == []
    (note,) = notes(shell, f"{OUTLIVE} {last}") + notes(shell, "true")
    assert "`sh -c 'until rm go" in note
    assert "failed with status 3" in note
    assert notes(shell, "true") == []


@pytest.mark.parametrize("name", ALL)
def test_a_reply_tells_of_a_job_that_the_terminal_has_stopped(open_shell, name):
    shell = open_shell(name)
    (note,) = notes(shell, "cat >log 2>&1 &") or until(lambda: notes(shell, "sh -c :"))
    assert "has stopped" in note
    assert "</dev/null" in note
    assert notes(shell, "true") == []


@linux_only
@pytest.mark.parametrize("name", ALL)
def test_a_reply_tells_if_a_job_may_have_written_into_it(open_shell, name):
    shell = open_shell(name)
    shell.output("sleep 300 >log 2>&1 &")
    until(lambda: notes(shell, "echo a") == [])
    shell.enter("sleep 301 &")
    assert notes(shell, "true") == []
    (note,) = notes(shell, "echo a")
    assert "may have written into this output" in note
