"""Writes a program's name and arguments as a command in a pane's shell.

It stands outside `shells`, whose injectors take longer to import than the CLI has.
"""

_PLAIN = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./")
_PLAIN_IN_POSIX = _PLAIN | frozenset("=:,+@")
# PowerShell takes the curly ones for quotes too.
_SINGLE_QUOTES = "'‘’‚‛"


def is_plain(word: str) -> bool:
    """Whether every shell takes it as it is. PowerShell would cut `-Dx.y` in two, and eat `--`."""
    misread = word == "--" or (word.startswith("-") and "." in word)
    return bool(word) and _PLAIN.issuperset(word) and not misread


def join(words: list[str], shell_type: str) -> str:
    """Raises ValueError for a word that the shell cannot pass on."""
    if shell_type in ("pwsh", "powershell"):
        call = "" if is_plain(words[0]) else "& "
        return call + " ".join(map(_for_powershell, words))
    if shell_type == "nu":
        call = "" if is_plain(words[0]) else "run-external "
        return call + " ".join(word if is_plain(word) else for_nushell(word) for word in words)
    if shell_type == "cmd":
        program = words[0] if is_plain(words[0].replace("\\", "/")) else f'"{words[0]}"'
        return " ".join([program, *map(_for_cmd, words[1:])])
    return " ".join(map(_for_posix, words))


def for_nushell(text: str) -> str:
    """A raw string, with more `#` around it than it holds."""
    fence = "#" * (text.count("#") + 1)
    return f"r{fence}'{text}'{fence}"


def _for_posix(word: str) -> str:
    """Backslashes go outside the quotes, where fish and the Bourne shells agree on them."""
    # zsh expands a word that begins with `=`.
    if word[:1] not in ("", "=") and _PLAIN_IN_POSIX.issuperset(word):
        return word
    return "'" + word.translate({ord(each): f"'\\{each}'" for each in "'\\"}) + "'"


def _for_powershell(word: str) -> str:
    if is_plain(word):
        return word
    return "'" + word.translate({ord(each): each * 2 for each in _SINGLE_QUOTES}) + "'"


def _for_cmd(word: str) -> str:
    from subprocess import list2cmdline

    from dinotty_platform.pty.windows_quoting import NEEDS_CARET

    if "\n" in word or "\r" in word:
        raise ValueError("cmd cannot pass on an argument that holds a line break")
    return NEEDS_CARET.sub(r"^\g<0>", list2cmdline([word]))
