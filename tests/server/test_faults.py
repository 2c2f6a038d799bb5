"""A daemon that is killed, runs out of disk, or has clients that stop reading."""

import itertools
import json
import random
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from tests.harness.daemon import DEADLINE, until
from tests.harness.systems import linux_only

MIB = 1024 * 1024


class Ledger:
    """Changes tokens and settings until the daemon dies, and notes what was acknowledged."""

    def __init__(self):
        self.live, self.revoked, self.hosts = {}, set(), set()
        self.progress = threading.Semaphore(0)
        self._names = (f"n{number}" for number in itertools.count())

    def churn(self, daemon):
        with suppress(OSError, EOFError), daemon.connect() as control:
            for name in self._names:
                made = control.call(
                    "token.create", {"name": name, "capabilities": ["terminal:list"]}
                )
                self.live[name] = made["token"]
                self.progress.release()
                if len(self.live) > 3:
                    # Until the answer comes, either outcome is right.
                    doomed = next(iter(self.live))
                    secret = self.live.pop(doomed)
                    control.call("token.revoke", {"token": doomed})
                    self.revoked.add(secret)

    def save_hosts(self, daemon):
        with suppress(OSError, EOFError), daemon.connect() as control:
            while name := f"h{len(self.hosts)}":
                control.call("settings.update", {"hosts": {name: {"url": "ssh://a"}}})
                self.hosts.add(name)
                self.progress.release()


def test_killed_at_any_point_it_loses_nothing_acknowledged_and_revives_no_token(daemon):
    ledger, chance, global_token = Ledger(), random.Random(7), daemon.token
    for _ in range(6):
        ledger.progress = threading.Semaphore(0)
        with ThreadPoolExecutor() as pool:
            workers = [pool.submit(work, daemon) for work in (ledger.churn, ledger.save_hosts)]
            progressed = all(
                ledger.progress.acquire(timeout=DEADLINE) for _ in range(chance.randint(8, 20))
            )
            daemon.kill()
            assert [worker.result() for worker in workers] == [None, None]
        assert progressed
        daemon.start()
        assert daemon.token == global_token
        assert ledger.hosts <= daemon.call("settings.get")["hosts"].keys()
        for secrets, status in [(ledger.live.values(), 200), (ledger.revoked, 401)]:
            assert all(
                daemon.request("GET", "/api/tabs", token=s).status == status for s in secrets
            )
        assert list(daemon.home.glob(".*")) == []
    assert ledger.revoked


@linux_only
def test_a_full_disk_gives_errors_and_spoils_nothing(daemon):
    pane, token = daemon.open_pane(), daemon.agent_token("read", "write")
    daemon.run(pane, "true", token=token)
    files = [daemon.home / name for name in ("config.toml", "tokens.json", "audit.log")]
    before = [path.read_bytes() for path in files]

    # Past this limit a write is cut short and the next one fails, just as on a full disk.
    process = psutil.Process(daemon.process.pid)
    unlimited = process.rlimit(psutil.RLIMIT_FSIZE)
    run = "POST", f"/api/sessions/{pane}/run", {"command": "touch made # " + "x" * 100}
    for room, request, secret, name in [
        (10, ("PUT", "/api/settings", {"port": 1}), daemon.token, "config.toml"),
        (
            10,
            ("POST", "/api/tokens", {"name": "b", "capabilities": []}),
            daemon.token,
            "tokens.json",
        ),
        (len(before[2]) + 10, run, token, "audit.log"),
        (10, run, daemon.token, "too large"),
    ]:
        process.rlimit(psutil.RLIMIT_FSIZE, (room, unlimited[1]))
        reply = daemon.request(*request, token=secret)
        process.rlimit(psutil.RLIMIT_FSIZE, unlimited)
        assert (reply.status, name in reply.body["error"]) == (500, True), reply

    assert [path.read_bytes() for path in files] == before
    assert list(daemon.home.glob(".*")) == []
    assert daemon.run(pane, "test -e made", token=token)["exit_code"] == 1
    assert [each["name"] for each in daemon.call("token.list")["tokens"]] == ["agent"]


@linux_only
def test_a_restart_lets_in_nobody_whose_refusal_could_not_be_saved(daemon):
    token, process = daemon.agent_token("read"), psutil.Process(daemon.process.pid)
    daemon.open_pane()
    process.rlimit(psutil.RLIMIT_FSIZE, (10, psutil.RLIM_INFINITY))
    assert daemon.request("DELETE", "/api/tokens/agent").status == 500
    assert daemon.request("PUT", "/api/settings", {"open_api": {"enabled": False}}).status == 500
    daemon.crash()
    daemon.start()
    assert daemon.request("GET", "/api/tabs", token=token).status == 401
    assert daemon.request("GET", "/api/sessions").status == 403
    until(lambda: json.loads((daemon.home / "tokens.json").read_text())["tokens"] == [])


def deaf_websocket(daemon, path, token, messages):
    """A client that sends these messages, and reads nothing after the handshake."""
    client = socket.create_connection(("127.0.0.1", daemon.port), DEADLINE)
    client.sendall(
        f"GET {path} HTTP/1.1\r\nHost: localhost:{daemon.port}\r\n"
        f"Authorization: Bearer {token}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        f"Sec-WebSocket-Key: {'A' * 22}==\r\nSec-WebSocket-Version: 13\r\n\r\n".encode()
    )
    assert b" 101 " in client.recv(4096)
    for message in messages:
        text = json.dumps(message).encode()
        client.sendall(b"\x81\xfe" + len(text).to_bytes(2, "big") + bytes(4) + text)
    return client


@linux_only
def test_clients_that_stop_reading_hold_up_no_pane_and_grow_no_memory(daemon):
    pane, process = daemon.open_pane("bash"), psutil.Process(daemon.process.pid)
    flood = "yes 0123456789012345678901234567890123456789 | head -c 40000000; echo end"
    daemon.run(pane, flood, max_output=10)
    attach = {"id": 1, "method": "pane.attach", "params": {"pane": pane}}
    reads = [{"id": 2, "method": "pane.scrollback", "params": {"pane": pane}}] * 300
    memory, descriptors = process.memory_info().rss, process.num_fds()
    with (
        daemon.connect() as local,
        deaf_websocket(daemon, "/api/control", daemon.token, [attach, *reads]),
    ):
        local.socket.sendall("".join(f"{json.dumps(each)}\n" for each in [attach, *reads]).encode())
        assert daemon.run(pane, flood, max_output=10)["stdout"].endswith("end\n")
        # Each of the two was offered some 180 MB.
        assert process.memory_info().rss - memory < 100 * MIB
    until(lambda: process.num_fds() <= descriptors)


@linux_only
def test_revoking_drops_a_socket_even_if_its_client_has_stopped_reading(daemon):
    pane, process = daemon.open_pane("bash"), psutil.Process(daemon.process.pid)
    run = {"type": "run", "command": "yes 01234567890123456789 | head -c 12000000; touch printed"}
    with deaf_websocket(daemon, "/ws/events", daemon.agent_token("read", "write"), [run]) as client:

        def is_connected():
            return any(each.raddr == client.getsockname() for each in process.net_connections())

        until((daemon.user_home / "printed").exists)
        daemon.run(pane, "true")
        assert is_connected()
        daemon.call("token.revoke", {"token": "agent"})
        until(lambda: not is_connected())
