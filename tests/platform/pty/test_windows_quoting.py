"""Command lines and environment blocks, which are plain text and so are tested everywhere."""

import pytest

from dinotty_platform.pty.windows_quoting import command_line, environment_block

CMD = r"C:\Windows\System32\CMD.EXE"


def test_an_ordinary_program_gets_the_c_runtimes_quoting():
    arguments = ["", "a b", 'a"b', "a b\\"]
    assert command_line(r"C:\a.exe", arguments, CMD) == (r"C:\a.exe", r'"" "a b" a\"b "a b\\"')


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], ""),
        (["/d", "/k"], "/d /k"),
        (["/d", "/c", 'echo "a b" & dir'], '/d /c "echo "a b" & dir"'),
        (["/K", r"C:\a b\x.bat", "c d", ""], r'/K ""C:\a b\x.bat" "c d" """'),
        (["/c", "dir", "/c", "&", "ver"], '/c "dir /c & ver"'),
    ],
)
def test_cmd_gets_its_command_in_its_own_language(arguments, expected):
    assert command_line(CMD, arguments, CMD) == (CMD, expected)


@pytest.mark.parametrize(
    ("argument", "written"),
    [
        ("plain", "plain"),
        ("", '^"^"'),
        ("a=b", '^"a=b^"'),
        ("a&calc", '^"a^&calc^"'),
        ("%PATH%", '^"^%^PATH^%^"'),
        ("%PATH:a=b%", '^"^%^PATH:a=b^%^"'),
        ('"&calc', '^"^"^"^&calc^"'),
        ("C:\\a b\\", '^"C:\\a b\\\\^"'),
    ],
)
def test_an_argument_of_a_batch_file_stays_text(argument, written):
    expected = rf'/d /v:off /s /c ""C:\a b\x.Cmd" {written}"'
    assert command_line(r"C:\a b\x.Cmd", [argument], CMD) == (CMD, expected)


def test_a_batch_file_cannot_be_given_a_line_break():
    with pytest.raises(ValueError, match="line break"):
        command_line("x.bat", ["a\nb"], CMD)


def test_the_environment_is_sorted_and_has_each_name_once():
    env = {"b": "1", "PATH": "old", "A_": "", "Path": "new", "AB": "x=y"}
    assert environment_block(env) == "AB=x=y\0A_=\0b=1\0Path=new\0"
