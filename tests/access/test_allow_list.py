"""Which commands an allow list covers."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dinotty.access.allow_list import check_entry, parts_of, suggested_entry, uncovered
from dinotty.errors import InvalidRequest
from tests.harness.programs import need
from tests.harness.systems import posix_only

ENTRIES = ["git status", "npm test", "ls", "ok"]


def is_covered(command, shell="bash"):
    parts = parts_of(command, shell)
    return parts is not None and not uncovered(parts, ENTRIES)


@pytest.mark.parametrize(
    "command",
    [
        *("git status", "  git   status --short\n", "git status&&ls||ls|ls;ls\r\nls", "ls naïve"),
        *("npm test -- -t 'a $b; `c` > d' --x=\"e; f\"", "npm test 2>&1 | ls", "ls 2>/dev/null"),
        *(r"ls .\src\a.py 'C:\Program Files'", "ls HEAD~1 a@b @scope/name"),
    ],
)
def test_literal_words_that_begin_with_an_entry_are_covered(command):
    assert is_covered(command)


@pytest.mark.parametrize(
    "command",
    [
        *("git", "git statusx", "git -c a=b status", "./ls", "lsof", "ls; rm x", "ls\nrm x"),
        *("ls | sh", "ls & rm x", "ls &", "ls\rrm x", "ls\t", "ls \x15rm x", "ls \u2028rm x"),
        *("ls $(rm x)", "ls `rm x`", 'ls "$(rm x)"', 'ls "`rm x`"', "ls <(rm x)", "ls (rm x)"),
        *("ls $HOME", "ls %PATH%", 'ls "%A%"', "ls !!", 'ls "!!"', "ls *", "ls {a,b}", "ls ~"),
        *(
            "A=1 ls",
            "ls; A=1",
            "ls > a",
            "ls >>a",
            "ls 2>a",
            "ls <a",
            "ls >&a",
            "ls >&1a",
            "ls <<E",
        ),
        *("ls >/dev/null/../a", "ls =rm", "ls @args", "ls # a", "ls 'a", "ls \\\nrm", "ls ^& rm"),
        *(r"ls \"; rm x; \"", r"ls 'a\' '; rm x; '", 'ls "\u201d; rm x; \u201c"', "ls $'a'"),
        "ls " + "a" * 20_000,
    ],
)
def test_anything_else_is_not(command):
    assert not is_covered(command)


def test_single_quotes_protect_nothing_in_cmd():
    assert not is_covered("ls 'a & del x'", "cmd")
    assert is_covered('ls "a & b"', "cmd")


@pytest.mark.parametrize("entry", ["", "a; b", "A=1 b", "ls *"])
def test_an_entry_that_could_never_match_is_refused(entry):
    with pytest.raises(InvalidRequest, match="literal words"):
        check_entry(entry)


@pytest.mark.parametrize(
    ("command", "entry"),
    [
        ("git commit -m x", "git commit"),
        ("uv run pytest -q", "uv run pytest"),
        ("rm -r build", "rm -r build"),
        ("bash -c 'make'", "bash -c 'make'"),
    ],
)
def test_a_suggested_entry_is_narrow(command, entry):
    assert suggested_entry(parts_of(command)[0]) == entry


@posix_only
@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_real_shells_run_nothing_else_for_a_command_that_is_covered(shell, tmp_path):
    covered = set()
    pieces = [*"'\"\\;|&>=~@.2 \n", " ok ", " bad ", "&&", ">&1", "; bad ", "' '", '" "']

    @settings(derandomize=True, max_examples=600, deadline=None, database=None)
    @given(st.lists(st.sampled_from(pieces), max_size=7))
    def collect(chosen):
        if is_covered(command := "ok " + "".join(chosen)):
            covered.add(command)

    collect()
    assert len(covered) > 50
    for name, body in ("ok", ":"), ("bad", ": > ran"):
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o700)
    loop = {"fish": "for c in $argv; eval $c; end"}.get(shell, 'for c; do eval "$c"; done')
    words = [need(shell), "-c", loop, *([] if shell == "fish" else ["-"]), *covered]
    (folder := tmp_path / "folder").mkdir()
    subprocess.run(words, cwd=folder, env={"PATH": str(tmp_path)}, capture_output=True, check=False)
    assert list(folder.iterdir()) == []
