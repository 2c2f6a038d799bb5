"""Starting and stopping: what a daemon opens, what it leaves, and why it refuses to start."""

import asyncio
import signal
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from dinotty.server.daemon import Daemon, Options
from dinotty_platform import event_loop
from tests.harness.daemon import DEADLINE, until
from tests.harness.systems import not_under_wine, posix_only


def listening(daemon):
    sockets = psutil.Process(daemon.call("daemon.status")["pid"]).net_connections("tcp")
    return {tuple(each.laddr) for each in sockets if each.status == psutil.CONN_LISTEN}


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@not_under_wine("does not say which process has a socket")
def test_it_listens_on_loopback_only(module_daemon):
    hosts = ["127.0.0.1", "::1"] if has_ipv6() else ["127.0.0.1"]
    assert listening(module_daemon) == {(host, module_daemon.port) for host in hosts}


@posix_only
def test_every_file_is_its_owners_alone(module_daemon):
    pane = module_daemon.open_pane()
    module_daemon.ok("PUT", "/api/settings", {"port": 9000})
    module_daemon.run(pane, "true", token=module_daemon.agent_token("write"))
    files = [module_daemon.home, *(path for path in module_daemon.home.iterdir() if path.is_file())]
    assert {"config.toml", "tokens.json", "audit.log", "secrets.json"} <= {f.name for f in files}
    assert [path.name for path in files if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_a_second_daemon_for_the_home_is_refused_and_harms_nothing(module_daemon):
    pane = module_daemon.open_pane()
    command = [sys.executable, "-m", "dinotty", "daemon", "--port", "0"]
    second = subprocess.run(command, env=module_daemon.env, capture_output=True, timeout=DEADLINE)
    assert second.returncode == 1
    assert b"already running" in second.stderr
    assert module_daemon.run(pane, "echo hi")["stdout"] == "hi\n"


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_a_port_in_use_is_named(make_daemon, host):
    if host == "::1" and not has_ipv6():
        pytest.skip("this system has no IPv6")
    family = socket.AF_INET6 if host == "::1" else socket.AF_INET
    with socket.create_server((host, 0), family=family) as taken:
        port = taken.getsockname()[1]
        error = make_daemon("--port", port, start=False).fail_to_start()
    assert f"port {port} is already in use" in error


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("config.toml", "port = 1\nshell = \n", "config.toml, line 2"),
        ("tokens.json", '{"version": 1,\n"tokens": [}', "tokens.json, line 2"),
        ("tokens.json", '{"version": 2, "tokens": []}', "version"),
        ("secrets.json", "{", "secrets.json"),
    ],
)
def test_a_broken_file_prevents_the_start_and_is_kept(make_daemon, name, content, complaint):
    daemon = make_daemon(start=False)
    (daemon.home / name).write_text(content)
    assert complaint in daemon.fail_to_start()
    assert (daemon.home / name).read_text() == content


def test_a_supplied_token_is_used_but_neither_stored_nor_passed_to_panes(make_daemon):
    daemon = make_daemon(env={"DINOTTY_TOKEN": "my-own-token\n"})
    assert daemon.request("GET", "/api/sessions", token="my-own-token").status == 200
    assert daemon.call("daemon.status")["tokenStorage"] == "environment"
    assert not (daemon.home / "secrets.json").exists()
    assert "my-own-token" not in daemon.run(daemon.open_pane(), "set")["stdout"]


@posix_only
@pytest.mark.parametrize("number", ["SIGTERM", "SIGINT"])
def test_a_signal_stops_it_in_order_and_waiting_clients_are_told(daemon, number):
    pane = daemon.open_pane()
    shell = psutil.Process(int(daemon.run(pane, "echo $$")["stdout"]))
    with ThreadPoolExecutor() as pool, daemon.connect() as idle:
        idle.call("daemon.status")
        command = {"command": "echo begun$?; sleep 600"}
        waiting = pool.submit(daemon.request, "POST", f"/api/sessions/{pane}/run", command)
        daemon.until_on_screen(pane, "begun0")
        daemon.process.send_signal(getattr(signal, number))
        assert waiting.result()[:2] == (503, {"error": "the daemon is stopping"})
        assert daemon.process.wait(DEADLINE) == 0
    until(lambda: not shell.is_running())
    left = {path.name for path in daemon.home.iterdir()}
    assert left == {"config.toml", "secrets.json", "daemon.lock", "history.db"}
    assert daemon.log == ""


def test_another_program_can_host_it_in_a_thread_again_and_again(tmp_path, monkeypatch):
    monkeypatch.setenv("DINOTTY_HOME", str(tmp_path))
    monkeypatch.setenv("DINOTTY_TOKEN", "hosted")

    async def host():
        async with Daemon(Options(port=0)) as daemon:
            _, writer = await asyncio.open_connection("127.0.0.1", daemon.services.addresses.port)
            writer.close()
            return daemon.url

    with ThreadPoolExecutor() as pool:
        for _ in range(2):
            assert pool.submit(event_loop.run, host()).result().startswith("http://127.0.0.1:")
