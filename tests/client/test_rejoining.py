"""Clients ride through restarts and crashes: each command runs once, and its answer arrives."""

import asyncio
import os
import random
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dinotty.client import AsyncClient, Client
from dinotty.errors import Unreachable
from tests.harness.daemon import DEADLINE, until
from tests.harness.programs import need
from tests.harness.systems import posix_only

pytestmark = posix_only

WAIT = "head -n 1 > /dev/null"
ROUNDS = 50
SEED = int(os.environ.get("DINOTTY_SEED", "14"))


def test_the_cli_streams_on_through_a_restart_and_a_crash(daemon):
    pane = daemon.open_pane("bash")
    script = f"seq 3; {WAIT}; seq 4 6; {WAIT}; echo end; (exit 5)"
    command = [sys.executable, "-m", "dinotty"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "run", "--", script], env=daemon.env, **pipes) as run:
        assert [run.stdout.readline() for _ in range(3)] == ["1\n", "2\n", "3\n"]
        restart = subprocess.run([*command, "restart"], env=daemon.env, check=True, **pipes)
        assert "Panes: 1" in restart.stdout
        daemon.type(pane, "\r")
        assert [run.stdout.readline() for _ in range(4)] == ["\n", "4\n", "5\n", "6\n"]
        daemon.crash()
        daemon.start().type(pane, "\r")
        assert (run.stdout.read(), run.wait(DEADLINE)) == ("\nend\n", 5)
        assert "missing" in run.stderr.read()


async def test_the_asyncio_client_keeps_its_run_its_wait_and_its_events(daemon):
    pane_id = daemon.open_pane("bash")
    async with AsyncClient(daemon.address) as client:
        pane = client.pane(pane_id)
        events = await pane.events(kinds=["block.finished"])
        running = asyncio.create_task(pane.run(command=f"echo begun; {WAIT}; echo end; false"))
        await pane.wait(text="begun\n")
        waiting = asyncio.create_task(pane.wait(text="end\n"))
        await asyncio.to_thread(daemon.hand_over)
        await pane.type(text="\r")
        outcome = await running
        assert (outcome.stdout, outcome.exit_code) == ("begun\n\nend\n", 1)
        assert (await waiting).reason == "match"
        assert (await anext(events)).payload["block"]["id"] == outcome.block_id
        await events.aclose()


def replace(daemon, how):
    if how == "restart":
        daemon.hand_over()
    else:
        daemon.crash()
        daemon.start()


@pytest.mark.parametrize("how", ["restart", "crash"])
@pytest.mark.parametrize("to", ["a prompt", "a command", "a nested shell's command"])
def test_keys_are_typed_once_and_their_wait_carries_on(daemon, how, to):
    pane_id, go = daemon.open_pane("bash"), daemon.user_home / "go"
    work = "echo took$?; until [ -e go ]; do sleep 0.01; done; echo end; (exit 6)"
    daemon.run(pane_id, need("dash") if "nested" in to else "true")
    if to != "a prompt":
        daemon.run(pane_id, f"echo before; read x; {work}", until="before\n")
    text = work if to == "a prompt" else "yes"
    with Client(daemon.address) as client, ThreadPoolExecutor() as pool:
        typing = pool.submit(client.pane(pane_id).type, text=text, keys=["Enter"], wait=True)
        daemon.until_on_screen(pane_id, "took0")
        replace(daemon, how)
        replace(daemon, "restart")
        go.touch()
        reply = typing.result(DEADLINE)
    whole = "took0\nend\n" if to == "a prompt" else "yes\ntook0\nend\n"
    assert (reply.exit_code, reply.truncated) == (6, how == "crash")
    assert reply.stdout.lstrip("\n") == (whole if how == "restart" else "end\n")
    assert daemon.run(pane_id, "echo next")["stdout"] == "next\n"
    assert daemon.screen(pane_id).count("yes" if text == "yes" else "took0") == 1


def test_a_wait_for_keys_is_resumed_only_by_its_own_caller_and_types_nothing(daemon):
    pane, own = daemon.open_pane("bash"), daemon.agent_token("read", "write")
    keys = f"/api/sessions/{pane}/keys"
    text = "echo took$?; until [ -e go ]; do sleep 0.01; done; (exit 3)\r"
    with ThreadPoolExecutor() as pool:
        request = {"text": text, "wait": True, "run_key": "k"}
        cut_off = pool.submit(daemon.request, "POST", keys, request, token=own)
        daemon.until_on_screen(pane, "took0")
        daemon.hand_over()
        assert cut_off.result().status == 503
    (daemon.user_home / "go").touch()
    again = {"run_key": "k", "resumed": True}
    assert daemon.request("POST", keys, again).status == 404
    assert daemon.request("POST", keys, {**again, "text": "x"}, token=own).status == 400
    assert daemon.ok("POST", keys, again, token=own)["exit_code"] == 3


@pytest.mark.parametrize(
    ("hows", "is_told"),
    [(["restart"], False), (["crash"], True), (["restart", "restart"], True)],
)
def test_a_subscriber_gets_the_events_it_missed_or_hears_of_the_gap(daemon, hows, is_told):
    pane = daemon.open_pane("bash")
    daemon.run(pane, "true")
    with Client(daemon.address) as client:
        events = client.events(kinds=["block.finished", "pane.created"])
        for how in hows:
            replace(daemon, how)
        # The client renews its subscription only when it next reads.
        blocks = [daemon.run(pane, "true")["block_id"] for _ in range(2)]
        if is_told:
            notice = next(events)
            assert (notice.type, notice.payload) == ("events.dropped", {"count": None})
        assert [next(events).payload["block"]["id"] for _ in blocks] == blocks
        opened = daemon.open_pane("bash")
        assert next(events).pane_id == opened


def test_a_command_that_was_answered_does_not_end_again_after_a_crash(daemon):
    pane, go = daemon.open_pane("bash"), daemon.user_home / "go"
    with Client(daemon.address) as client:
        daemon.run(pane, "PROMPT_COMMAND+='; until [ -e go ]; do sleep 0.01; done'")
        events = client.events(kinds=["block.finished"])
        replace(daemon, "crash")
        go.touch()
        later = daemon.run(pane, "true")["block_id"]
        assert next(events).type == "events.dropped"
        assert next(events).payload["block"]["id"] == later


def test_a_wait_for_a_panes_command_gets_one_that_ended_while_there_was_no_daemon(daemon):
    pane_id, go = daemon.open_pane("bash"), daemon.user_home / "go"
    daemon.run(pane_id, "true")
    daemon.run(
        pane_id, "echo begun; until rm go; do sleep 0.01; done 2>&-; (exit 8)", until="begun"
    )
    with Client(daemon.address) as client, ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.pane(pane_id).wait_for_block, timeout=DEADLINE * 500)
        daemon.screen(pane_id)
        daemon.crash()
        go.touch()
        until(lambda: not go.exists())
        daemon.start()
        assert waiting.result().exit_code == 8


def test_a_stop_ends_a_run_at_once(daemon):
    pane_id = daemon.open_pane("bash")
    with Client(daemon.address) as client, ThreadPoolExecutor() as pool:
        running = pool.submit(client.pane(pane_id).run, command="echo begun$?; sleep 600")
        daemon.until_on_screen(pane_id, "begun0")
        daemon.stop()
        with pytest.raises(Unreachable, match="stopping"):
            running.result(5)


class Load:
    """Runs in one pane, one after another, each of which logs its number."""

    def __init__(self, daemon, shell, log, most_lines):
        self.pane_id = daemon.open_pane(shell)
        self.pid = daemon.call("pane.get", {"pane": self.pane_id})["pid"]
        self.done = 0
        self.log = log
        self._daemon = daemon
        self._random = random.Random(f"{SEED} {shell} {most_lines}")
        self._most_lines = most_lines

    def run(self, ending, crashes):
        with Client(self._daemon.address) as client:
            pane = client.pane(self.pane_id)
            while not ending.is_set():
                lines, status = self._random.randrange(self._most_lines), self._random.randrange(99)
                script = f"echo {self.done} >> {self.log}; seq {lines}; exit {status}"
                calm = crashes[0] if crashes[0] % 2 == 0 else None
                outcome = pane.run(command=f"sh -c '{script}'", timeout=DEADLINE * 900)
                whole = "".join(f"{n}\n" for n in range(1, lines + 1))
                assert outcome.exit_code == status, (
                    outcome.method,
                    pane.read(),
                    pane.blocks(limit=3),
                )
                if outcome.truncated:
                    assert crashes[0] != calm, "only a crash may lose output"
                    assert whole.endswith(outcome.stdout)
                else:
                    assert outcome.stdout == whole
                self.done += 1


@pytest.mark.timeout(600)
def test_restarts_and_crashes_at_random_points_under_load(daemon, tmp_path):
    kinds = [("bash", 5), ("zsh", 300), ("bash", 100_000)]
    loads = [Load(daemon, shell, tmp_path / f"{shell}{most}", most) for shell, most in kinds]
    # The count is odd from just before a crash until the next daemon answers.
    chance, ending, crashes = random.Random(SEED), threading.Event(), [0]
    with ThreadPoolExecutor() as pool:
        workers = [pool.submit(load.run, ending, crashes) for load in loads]
        try:
            for round_ in range(ROUNDS):
                # A run whose keys a crash kept back is sent again only after a second of calm.
                awaited = {load: load.done for load in (loads[:1] if round_ % 5 else loads)}
                until(
                    lambda awaited=awaited: (
                        all(load.done > done for load, done in awaited.items())
                        or any(worker.done() for worker in workers)
                    )
                )
                if any(worker.done() for worker in workers):
                    break
                time.sleep(chance.random() * 0.05)
                if chance.random() < 0.5:
                    daemon.hand_over()
                else:
                    crashes[0] += 1
                    daemon.crash()
                    daemon.start()
                    crashes[0] += 1
        finally:
            ending.set()
        for worker in workers:
            worker.result()
    for load in loads:
        assert daemon.call("pane.get", {"pane": load.pane_id})["pid"] == load.pid
        assert load.log.read_text().split() == list(map(str, range(load.done)))
