"""A real sshd on loopback, with keys and a home of its own, that logs in whoever runs the tests."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.harness.daemon import until
from tests.harness.homes import prepare_home
from tests.harness.programs import missing, need

HOST = "far"
# sshd refuses to start as root without it, and only its service makes it.
_PRIVILEGE_SEPARATION = Path("/run/sshd")


@dataclass(frozen=True)
class Sshd:
    """`config` is for `ssh -F`, and defines HOST. `home` is HOME on the far side."""

    port: int
    config: Path
    home: Path

    def argv(self, *arguments):
        """`argv("-t", "dash")` is an ssh command that needs no answer to log in."""
        return [need("ssh"), "-F", str(self.config), HOST, *arguments]

    def command(self, *arguments):
        return shlex.join(self.argv(*arguments))


def _new_key(path):
    subprocess.run([need("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_sshd(folder, env=None, *, wrapper=(), passwords=False):
    """`env` is added to the variables of the far side's sessions. `wrapper` starts the server."""
    program = shutil.which("sshd") or shutil.which("sshd", path="/usr/sbin") or missing("sshd")
    if os.geteuid() == 0:
        _PRIVILEGE_SEPARATION.mkdir(exist_ok=True)
    server = Sshd(_free_port(), folder / "ssh_config", folder / "far-home")
    prepare_home(server.home)
    _new_key(folder / "user_key")
    (folder / "known_hosts").write_text(f"{HOST} {_new_key(folder / 'host_key')}")
    variables = {"HOME": server.home, "LANG": "C.UTF-8", **(env or {})}
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{server.port}\n"
        f'HostKey "{folder}/host_key"\n'
        f'AuthorizedKeysFile "{folder}/user_key.pub"\n'
        "PidFile none\nStrictModes no\nUsePAM no\n"
        f"PasswordAuthentication {'yes' if passwords else 'no'}\n"
        "KbdInteractiveAuthentication no\nPermitUserRC no\nPrintMotd no\nPrintLastLog no\n"
        "SetEnv " + " ".join(f'"{name}={value}"' for name, value in variables.items()) + "\n"
    )
    server.config.write_text(
        f"Host {HOST}\nHostName 127.0.0.1\nPort {server.port}\nUser {getpass.getuser()}\n"
        f'HostKeyAlias {HOST}\nUserKnownHostsFile "{folder}/known_hosts"\n'
        f'IdentityFile "{folder}/user_key"\nIdentitiesOnly yes\nIdentityAgent none\n'
    )
    log = folder / "sshd.log"
    log.touch()
    process = subprocess.Popen(
        [*wrapper, program, "-D", "-f", folder / "sshd_config", "-E", log], stdin=subprocess.DEVNULL
    )
    try:
        until(lambda: process.poll() is not None or "Server listening" in log.read_text(), "sshd")
        assert process.poll() is None, log.read_text()
        yield server
    finally:
        process.terminate()
        process.wait()
