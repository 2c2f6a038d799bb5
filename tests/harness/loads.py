"""Floods and crowds for a daemon to bear, and what it holds afterwards. For Linux."""

import http.client
import json
import random
import re
import shlex
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.harness.daemon import DEADLINE, until

MIB = 1024 * 1024

_PAINTER = r"""
import os, random
cell = lambda: b"\x1b[%d;%dH\x1b[3%dm%x" % (*map(random.randint, (1, 1, 0), (32, 110, 7)), 2**40)
frame = b"".join(cell() for _ in range(5000))
while True:
    os.write(1, frame)
"""
FLOODS = {
    "yes": "yes",
    "cursor-addressed": shlex.join([sys.executable, "-c", _PAINTER]),
    "one endless line": r"tr '\0' x < /dev/zero",
}
# 16 MB that do not repeat.
LARGE_OUTPUT = "head -c 12000000 /dev/urandom | base64"
# Built-ins that end with 0, 1 and 2.
_ENDINGS = ("true", "false", "[ 1 -eq ] 2> /dev/null")


class Client:
    """Runs commands over one HTTP connection, with a token of its own."""

    def __init__(self, daemon):
        self._headers = {"Authorization": f"Bearer {daemon.agent_token('write')}"}
        self._connection = http.client.HTTPConnection("127.0.0.1", daemon.port, DEADLINE)

    def close(self):
        self._connection.close()

    def check_run(self, pane, number):
        """Run a command whose answer is its alone, and return the seconds that it took."""
        status = number % 3
        body = json.dumps({"command": f"echo out {number}; {_ENDINGS[status]}"})
        began = time.perf_counter()
        self._connection.request("POST", f"/api/sessions/{pane}/run", body.encode(), self._headers)
        reply = json.load(self._connection.getresponse())
        elapsed = time.perf_counter() - began
        answer = reply.get("stdout"), reply.get("exit_code"), reply.get("pane_id")
        assert answer == (f"out {number}\n", status, pane), reply
        return elapsed


def start_flood(daemon, command):
    """The pane and the block of a command that has begun to write."""
    pane = daemon.open_pane("bash")
    daemon.run(pane, "true")
    block = daemon.run(pane, command, timeout=100, max_output=1)["block_id"]
    until(lambda: daemon.call("block.read", {"block": block, "maxOutput": 1})["output"])
    return pane, block


def bytes_read(daemon):
    return psutil.Process(daemon.process.pid).io_counters().read_chars


def runs_beside_floods(daemon, runs, size):
    """The seconds of each run in a fourth pane, until the daemon has also read `size` bytes."""
    pane, seconds = daemon.open_pane("bash"), []
    daemon.run(pane, "true")
    with closing(Client(daemon)) as client:
        while len(seconds) < runs or bytes_read(daemon) < size:
            seconds.append(client.check_run(pane, len(seconds)))
    return seconds


def interrupt(daemon, pane, block):
    """Press Ctrl+C, and return the seconds until the block's end is known."""
    began = time.perf_counter()
    daemon.type(pane, "\x03")
    ended = daemon.ok("POST", f"/api/blocks/{block}/wait", {"max_output": 100})
    elapsed = time.perf_counter() - began
    assert (ended["method"], ended["exit_code"]) == ("shell_integration", 130), ended
    return elapsed


def crowd(daemon, panes, runs, clients):
    """Open the panes, have the clients run commands on them at random, and close them."""

    def work(first):
        chance = random.Random(first)
        with closing(Client(daemon)) as client:
            return [client.check_run(chance.choice(opened), n) for n in range(first, runs, clients)]

    with ThreadPoolExecutor(clients) as pool:
        opened = list(pool.map(lambda _: daemon.open_pane("bash"), range(panes)))
        seconds = [each for share in pool.map(work, range(clients)) for each in share]
        list(pool.map(lambda pane: daemon.call("pane.close", {"pane": pane}), opened))
    return seconds


def large_block(daemon):
    pane = daemon.open_pane("bash")
    return daemon.run(pane, LARGE_OUTPUT, max_output=1)["block_id"]


@contextmanager
def unread_replies(daemon, requests):
    """Connections on which each of these posts is being answered, and nothing is read."""
    with ExitStack() as stack:
        clients = []
        for path, body in requests:
            client = http.client.HTTPConnection("127.0.0.1", daemon.port, DEADLINE)
            clients.append(stack.enter_context(closing(client)))
            client.request(
                "POST", path, json.dumps(body), {"Authorization": f"Bearer {daemon.token}"}
            )
        for client in clients:
            client.sock.recv(1, socket.MSG_PEEK)
        yield clients


@contextmanager
def idle_connections(port, count):
    with ExitStack() as stack:
        address = "127.0.0.1", port
        yield [
            stack.enter_context(socket.create_connection(address, DEADLINE)) for _ in range(count)
        ]


def peak_memory(daemon):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) * 1024


class Holdings(NamedTuple):
    descriptors: int
    threads: int
    # Zombies included.
    children: int
    staged_files: int
    memory: int

    @classmethod
    def of(cls, daemon):
        process = psutil.Process(daemon.process.pid)
        return cls(
            process.num_fds(),
            process.num_threads(),
            len(process.children(recursive=True)),
            len(list((daemon.home / "daemon.scratch").rglob("*"))),
            process.memory_info().rss,
        )

    @classmethod
    def when_settled(cls, daemon):
        """What a new daemon holds once a first pane has come and gone."""
        pane = daemon.open_pane("bash")
        with closing(Client(daemon)) as client:
            client.check_run(pane, 0)
        daemon.call("history.list")  # It waits for the first write, which opens history.db.
        daemon.call("pane.close", {"pane": pane})
        until(lambda: not cls.of(daemon).children, "the holder to exit")
        return cls.of(daemon)

    def left_over(self, daemon, memory, patience=DEADLINE):
        """What it holds beyond this, once that is nothing but so much memory or time is up."""
        deadline = time.monotonic() + patience
        while True:
            extra = Holdings(*(now - then for now, then in zip(self.of(daemon), self, strict=True)))
            if extra.is_nothing(memory) or time.monotonic() > deadline:
                return extra
            time.sleep(0.05)

    def is_nothing(self, memory):
        return max(self._replace(memory=self.memory - memory)) <= 0
