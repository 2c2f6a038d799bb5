"""Reading command lines by the verb table, and the help that comes from it."""

import importlib
import shlex
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dinotty import __version__
from dinotty.cli.parsing import parse
from dinotty.cli.statuses import UsageError
from dinotty.cli.table import LISTED, VERBS
from tests.harness.programs import REPOSITORY

EXAMPLES = [
    (verb, example)
    for verb in LISTED
    for example in verb.examples
    if example.startswith("dinotty ")
]
VOCABULARY = sorted(
    {word for verb in VERBS.values() for word in (*verb.name.split(), *verb.options)}
    | {"--", "-", "", "1", "-1", "x=y", "--help", "--pane=", "--json=1", "²", "nan"}
)


def read(line):
    verb, values = parse(shlex.split(line))
    return verb.name, {name: value for name, value in values.items() if value not in (None, [])}


@pytest.mark.parametrize(
    ("line", "name", "values"),
    [
        ("", "", {}),
        ("--port 0 --background", "", {"--port": 0, "--background": True}),
        ("--json --daemon ls ls", "ls", {"--json": True, "--daemon": "ls"}),
        (
            "block --json read --from -3 ab",
            "block read",
            {"--json": True, "--from": -3, "BLOCK": "ab"},
        ),
        ("send --enter -- wait", "send", {"--enter": True, "TEXT": ["wait"]}),
        ("send -- --pane -- -h", "send", {"TEXT": ["--pane", "--", "-h"]}),
        ("send a --pane=b=c -5 -", "send", {"--pane": "b=c", "TEXT": ["a", "-5", "-"]}),
        ("send --key --help --key Up", "send", {"--key": ["--help", "Up"]}),
        ("run --env A=1=2 --env B= ls", "run", {"--env": [("A", "1=2"), ("B", "")], "CMD": ["ls"]}),
        ("wait --timeout 1.5 --quiet 250ms", "wait", {"--timeout": 1.5, "--quiet": 0.25}),
        ("split --ratio 30%", "split", {"--ratio": 30}),
        ("label ls ''", "label", {"OBJECT": "ls", "LABEL": ""}),
        ("attach --detach-key ctrl+q", "attach", {"--detach-key": "\x11"}),
        ("block read -h", "help", {"VERB": ["block read"]}),
    ],
)
def test_a_line_is_read(line, name, values):
    assert read(line) == (name, values)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("lss", "did you mean `ls`"),
        ("capture", "did you mean `pane capture`"),
        ("block", "block list, block read"),
        ("block frob", "no verb 'block frob'"),
        ("''", "no verb ''"),
        ("ls extra", "no use for 'extra'"),
        ("ls --windw 1", "did you mean `--window`"),
        ("ls --window", "--window needs a value"),
        ("ls --json=yes", "--json takes no value"),
        ("close --pane a --pane b", "--pane is given twice"),
        ("close --pane a --tab b", "exclude each other"),
        ("run", "needs CMD"),
        ("run ls -l", "Put `--` before"),
        ("run --env A ls", "NAME=VALUE"),
        ("label x", "needs LABEL"),
        ("split --ratio 100", "from 1 to 99"),
        ("block list --limit 0", "whole number"),
        ("wait --timeout nan", "seconds above 0"),
        ("wait --timeout inf", "seconds above 0"),
        ("wait --timeout -1", "seconds above 0"),
        ("daemon --port 65536", "from 0 to 65535"),
        ("token create a --capabilities root", "list, read, write"),
        ("api wit --daemon x", "no option --daemon"),
        ("completions csh", "bash, zsh"),
    ],
)
def test_a_malformed_line_is_explained(line, complaint):
    with pytest.raises(UsageError) as raised:
        read(line)
    assert complaint in str(raised.value)


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(VOCABULARY) | st.text(max_size=4), max_size=6))
def test_any_line_is_either_refused_or_has_a_value_for_every_parameter(argv):
    try:
        verb, values = parse(argv)
    except UsageError:
        return
    assert values.keys() == {*verb.options, *(each.name for each in verb.arguments)}


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(VOCABULARY) | st.text(), min_size=1, max_size=6))
def test_words_after_the_dashes_are_never_options(words):
    assert parse(["run", "--", *words])[1]["CMD"] == words


@pytest.mark.parametrize(
    "line",
    ["new --cwd", "new --shell", "wait --text", "wait --regex", "ls --token-file", "token create"],
)
def test_an_empty_word_is_refused_where_it_can_mean_nothing(line):
    with pytest.raises(UsageError, match="needs some text"):
        parse([*line.split(), ""])


def test_every_example_is_a_use_of_its_verb():
    for verb, example in EXAMPLES:
        words = shlex.split(example)
        assert parse(words[1 : words.index("|") if "|" in words else None])[0] is verb


def test_every_verb_has_a_handler():
    for verb in VERBS.values():
        module, function = verb.handler.split(".")
        assert callable(getattr(importlib.import_module(f"dinotty.cli.verbs.{module}"), function))


def test_the_manual_has_every_verb_and_option():
    manual = (REPOSITORY / "docs/reference/cli.md").read_text("utf-8")
    names = {name for verb in LISTED for name in (f"`{verb.command}", *verb.options)}
    assert [name for name in names if name not in manual] == []


def test_help_lists_the_verbs_and_explains_each(cli):
    overview = cli.ok("--help")
    assert all(f"\n  {verb.name} " in overview for verb in LISTED)
    assert "Examples:" in overview
    page = cli.ok("block", "read", "--help")
    assert page == cli.ok("help", "block", "read")
    assert "[--prompt | --output]" in page
    assert "Examples:\n  dinotty block read" in page
    assert "token revoke" in cli.ok("token", "-h")
    assert "no verb 'frob'" in cli.fails(2, "frob", "--help")


def test_version(cli):
    assert cli.ok("--version") == f"dinotty {__version__}\n"


@pytest.mark.parametrize("arguments", [["ls"], ["run", "--", "echo", "hi"], ["send", "x"]])
def test_everyday_verbs_import_nothing_slow(cli, pane, arguments):
    code = (
        "import sys; known = set(sys.modules); from dinotty.cli.main import main; "
        "assert main() == 0; print(*set(sys.modules) - known, file=sys.stderr)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], env=cli.env, capture_output=True, check=True
    )
    slow = {"re", "typing", "socket", "pathlib", "asyncio", "msgspec", "psutil"}
    assert not slow & set(done.stderr.decode().split())
