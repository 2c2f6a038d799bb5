"""How cmd's text is cut into statements, which needs no cmd."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dinotty_platform.shells.cmd.syntax import UnfinishedError, statements


@pytest.mark.parametrize(
    "text",
    [
        "echo a & echo b | sort 2>&1",
        'echo "a ) & rem" ^& if',
        "echo a) (b",
        "echo rem if for",
        "remove x",
        "iffy (x",
        "(if a==b echo x)",
        "(\nrem )\necho a\n) > out",
        "(echo %ProgramFiles(x86)%)",
        "echo one^\nrem two",
    ],
)
def test_most_statements_are_closed_as_they_stand(text):
    assert [(each.text, each.closed) for each in statements(text)] == [(text, text)]


@pytest.mark.parametrize(
    ("text", "closed"),
    [
        ("if a==b echo x", "(if a==b echo x)"),
        ("echo (a) & FOR %i in (*) do echo (%i)", "(echo ^(a^) & FOR %i in (*) do echo ^(%i^))"),
        (
            'if /i not "(" == "a b" (\nx\n) else (\ny\n)',
            '(if /i not "(" == "a b" (\nx\n) else (\ny\n))',
        ),
        ("if 1 lss 2 (x) else if exist a (y)", "(if 1 lss 2 (x) else if exist a (y))"),
        (
            'for /f "delims=(" %i in (\na\n) do (\nx\n)',
            '(for /f "delims=(" %i in (\na\n) do (\nx\n))',
        ),
        ('for %i in ("a)" b) do x', '(for %i in ("a)" b) do x)'),
        ("if defined A echo %ProgramFiles(x86)%", "(if defined A echo %ProgramFiles(x86)%)"),
        ('echo "a" "b & ^', 'echo "a" ^"b ^& ^^'),
        ("echo a & rem (b", "echo a & echo on"),
        ("echo a && :: b", "echo a && echo on"),
        ("echo a &", "echo a &echo on"),
    ],
)
def test_what_runs_to_the_end_of_the_line_is_closed(text, closed):
    assert [(each.text, each.closed) for each in statements(text)] == [(text, closed)]


def test_blank_lines_and_comments_are_passed_over():
    text = '\n  @echo "a\n\n rem (\n:label\n\tif a==b (\nx\n)\nREM'
    assert [each.text for each in statements(text)] == ['echo "a', "if a==b (\nx\n)"]


@pytest.mark.parametrize(
    "text", ["(", "a\nif a==b (\nx", '(echo ")', "for %i in (a", "a^", "a^\n", "a ||", "a |\nb"]
)
def test_text_for_which_cmd_would_wait_is_unfinished(text):
    with pytest.raises(UnfinishedError):
        list(statements(text))


WORDS = ["if a==b ", "for %i in (a) do ", " else ", "rem ", "echo ", "x", *'()"^&|@: \n']


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=12).map("".join))
def test_a_closed_statement_leaves_room_for_the_next_command(text):
    try:
        found = list(statements(text))
    except UnfinishedError:
        return
    for statement in found:
        # A bracket counts as one only where a command may begin.
        followed = f"{statement.closed}& (\n)"
        assert [each.closed for each in statements(followed)] == [followed]


@pytest.mark.parametrize(
    ("text", "redirects"),
    [("a>b", True), ("(a)<b", True), ("a 2>&1", True), ("a ^> b", False), ('a ">"', False)],
)
def test_a_redirection_is_noticed(text, redirects):
    assert [each.redirects for each in statements(text)] == [redirects]
