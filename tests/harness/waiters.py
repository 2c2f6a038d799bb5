"""Real commands that wait for the terminal's input, and look-alikes that do not."""

import shlex
import sys
from typing import NamedTuple

PYTHON = shlex.quote(sys.executable)
# Seconds for which a look-alike keeps up appearances: well past the time allowed for detection.
A_WHILE = 0.8


class Waiter(NamedTuple):
    needs: str
    command: str
    kind: str
    # A regular expression for the whole prompt.
    prompt: str


def python(code):
    return f"{PYTHON} -c {shlex.quote(code)}"


def node(code):
    return f"node -e {shlex.quote(code)}"


REPOSITORY = "git init -q . && git config user.name a && git config user.email a@example.org"
_LISTEN = "import select, socket; s = socket.create_server(('127.0.0.1', 0))"
_EXIT = f"setTimeout(process.exit, {A_WHILE * 1000})"

WAITERS = {
    "read": Waiter("bash", "read -p 'Name: ' x", "line", "Name: "),
    "read-without-prompt": Waiter("bash", "read x", "line", ""),
    "read-secret": Waiter("bash", "read -s -p 'Key: ' x", "secret", "Key: "),
    "read-one-key": Waiter("bash", "read -n1 -p 'Go on' x", "keys", "Go on"),
    "read-with-timeout": Waiter("bash", "read -t 99 -p 'Sure? ' x", "line", r"Sure\? "),
    "read-amid-noise": Waiter(
        "bash", "(while sleep 0.02; do echo .; done &  read x)", "line", r"\.?"
    ),
    "select": Waiter("bash", "select x in a b; do :; done", "line", r"#\? "),
    "cat": Waiter("cat", "cat", "line", ""),
    "tty-in-a-pipeline": Waiter("head", "true | head -1 /dev/tty | sort", "line", ""),
    "rm": Waiter("rm", "touch f; rm -i f", "line", r"rm: remove .*\? "),
    "cp": Waiter("cp", "touch a b; cp -i a b", "line", r"cp: overwrite .*\? "),
    "python-input": Waiter("bash", python("input('Age ')"), "line", "Age "),
    "getpass": Waiter("bash", python("import getpass; getpass.getpass()"), "secret", "Password: "),
    "pdb": Waiter("bash", python("breakpoint(); pass"), "line|keys", r"\(Pdb\) "),
    "python": Waiter("bash", f"{PYTHON} -q", "line|keys", ">>> "),
    "node": Waiter("node", "node", "keys", "> "),
    "node-question": Waiter(
        "node",
        node(
            "require('readline').createInterface(process.stdin, process.stdout)"
            ".question('Name? ', x => x)"
        ),
        "keys",
        r"Name\? ",
    ),
    "menu-with-a-timer": Waiter(
        "node",
        node(
            "process.stdin.setRawMode(true).resume(); setInterval(() => 0, 1000); "
            "console.log('\\x1b[?25l❯ apple\\n  pear')"
        ),
        "keys",
        "",
    ),
    "node-text-field": Waiter(
        "node",
        node(
            "process.stdin.setRawMode(true).resume(); setInterval(() => 0, 1000); "
            "console.log('\\x1b[?25l◆  Your name\\n│\\n└')"
        ),
        "keys",
        "",
    ),
    "node-long-menu": Waiter(
        "node",
        node(
            "process.stdin.setRawMode(true).resume(); setInterval(() => 0, 1000); "
            "console.log('\\x1b[?25l│  ● first' + '\\n│  ○ other'.repeat(15))"
        ),
        "keys",
        "",
    ),
    "perl": Waiter("perl", "perl -e '<STDIN>'", "line", ""),
    "sqlite": Waiter("sqlite3", "sqlite3", "line|keys", "sqlite> "),
    "ed": Waiter("ed", "ed -p '*'", "line", r"\*"),
    "less": Waiter("less", "seq 999 | less", "keys", ":"),
    "more": Waiter("more", "seq 999 >n; more n", "keys", "--More--.*"),
    "vim": Waiter("vim", "vim -u NONE", "keys", ".*"),
    "nano": Waiter("nano", "nano", "keys", ".*"),
    "top": Waiter("top", "top", "keys", ".*"),
    "git-editor": Waiter(
        "vim", f"{REPOSITORY}; GIT_EDITOR=vim git commit --allow-empty", "keys", ".*"
    ),
    "git-pager": Waiter(
        "less",
        f"{REPOSITORY}; seq 999 >n; git add n; GIT_PAGER=less git diff --cached",
        "keys",
        ":",
    ),
    "git-add": Waiter(
        "git",
        f"{REPOSITORY}; echo a >n; git add n; echo b >n; git add -p",
        "line",
        r".*Stage this hunk.*\? ",
    ),
    "git-credentials": Waiter(
        "git",
        "echo url=https://example.org | git -c credential.helper= credential fill",
        "line",
        "Username for .*: ",
    ),
    "ssh-keygen": Waiter(
        "ssh-keygen", "ssh-keygen -t ed25519 -f key", "secret", "Enter passphrase.*: "
    ),
    "openssl": Waiter("openssl", "openssl passwd -6", "secret", "Password: "),
    "tmux": Waiter(
        "tmux",
        "SHELL=/bin/sh tmux -S socket -f /dev/null new head \\; set destroy-unattached",
        "keys",
        "",
    ),
    "read-under-script": Waiter("script", "script -qc 'head -1' /dev/null", "line", ""),
}

# By name: the program that it needs, and the command, which succeeds.
LOOK_ALIKES = {
    "password-then-sleep": ("bash", f"printf 'Password: '; sleep {A_WHILE}"),
    "question-then-sleep": ("bash", f"printf 'Continue? [y/N] '; sleep {A_WHILE}"),
    "shell-prompt-then-sleep": ("bash", f"printf 'me@box:~$ '; sleep {A_WHILE}"),
    "echo-off": ("stty", f"stty -echo; printf 'Password: '; sleep {A_WHILE}; stty echo"),
    "raw-mode": ("stty", f"stty raw; printf 'Press a key: '; sleep {A_WHILE}; stty sane"),
    "alternate-screen": ("bash", rf"printf '\e[?1049h:'; sleep {A_WHILE}; printf '\e[?1049l'"),
    "cat-of-a-pipe": ("cat", f"printf 'Name: '; sleep {A_WHILE} | cat"),
    "read-of-a-pipe": ("bash", f"printf 'Name: '; read x < <(sleep {A_WHILE}; echo)"),
    "read-of-a-fifo": ("mkfifo", f"mkfifo f; (sleep {A_WHILE} >f &); printf '> '; cat f"),
    "input-of-a-pipe": ("bash", f"(sleep {A_WHILE}; echo) | " + python("input('Name: ')")),
    "pager-of-a-slow-pipe": ("less", f"sleep {A_WHILE} | less -F"),
    "wait": ("bash", f"printf 'Ready? '; (sleep {A_WHILE} & wait)"),
    "busy": (
        "timeout",
        f"printf '>>> '; timeout --foreground {A_WHILE} sh -c 'while :; do :; done' || true",
    ),
    "tail": (
        "timeout",
        f"printf 'login: ' >log; timeout --foreground {A_WHILE} tail -f log || true",
    ),
    "lock": (
        "flock",
        f"exec 9>l; flock 9; printf 'Unlock? '; flock -w {A_WHILE} l true; exec 9>&-",
    ),
    "python-sleep": (
        "bash",
        python(f"import time; print(end='>>> ', flush=True); time.sleep({A_WHILE})"),
    ),
    "python-socket": (
        "bash",
        python(
            f"{_LISTEN}; print(end='Password: ', flush=True); select.select([s], [], [], {A_WHILE})"
        ),
    ),
    "python-other-terminal": (
        "bash",
        python(
            f"import os, threading; m, s = os.openpty(); "
            f"threading.Timer({A_WHILE}, os.write, (m, b'\\n')).start(); "
            "print(end='Name: ', flush=True); os.read(s, 9)"
        ),
    ),
    "server-that-watches-keys": (
        "bash",
        python(f"{_LISTEN}; print('Serving'); select.select([s, 0], [], [], {A_WHILE})"),
    ),
    "worker-with-a-key-thread": (
        "bash",
        python(
            f"import os, threading, time; "
            "threading.Thread(target=os.read, args=(0, 1), daemon=True).start(); "
            f"time.sleep({A_WHILE})"
        ),
    ),
    "node-timer": ("node", node(f"process.stdout.write('> '); {_EXIT}")),
    "node-dev-server": (
        "node",
        node(
            f"require('http').createServer().listen(0, '127.0.0.1'); "
            "process.stdin.setRawMode(true).resume(); "
            f"console.log('press h + enter to show help'); {_EXIT}"
        ),
    ),
    "test-runner": (
        "node",
        node(
            "process.stdin.setRawMode(true).resume(); "
            "console.log('\\x1b[?25l DEV\\n\\n ❯ a.test.js 0/1\\n ❯ b.test.js 0/2');" + _EXIT
        ),
    ),
    "busy-worker-under-a-key-hint": (
        "node",
        node(
            "process.stdin.setRawMode(true).resume(); console.log('\\x1b[?25lpress q to quit'); "
            f"new (require('worker_threads').Worker)('for (;;);', {{eval: true}}); {_EXIT}"
        ),
    ),
    "node-progress": (
        "node",
        node(f"process.stdin.resume(); process.stdout.write('Building: 40% '); {_EXIT}"),
    ),
    "password-under-script": (
        "script",
        f"script -qc 'printf \"Password: \"; sleep {A_WHILE}' /dev/null",
    ),
}
