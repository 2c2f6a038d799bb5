"""The kinds of value that options and arguments take, and how each is read from its word."""

from __future__ import annotations

from dinotty.cli.grammar import Value

# Beyond these, a number no longer fits the daemon's fields or the system's timers.
MAX_COUNT = 2**31 - 1
MAX_SECONDS = 10 * 365 * 86400

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}


def whole_number(name: str, low: int, high: int = MAX_COUNT, suffix: str = "") -> Value:
    def read(word: str) -> int:
        word = word.removesuffix(suffix)
        if word.removeprefix("-").isdecimal() and len(word) < 20 and low <= int(word) <= high:
            return int(word)
        raise ValueError(f"a whole number from {low} to {high}")

    return Value(name, read)


def one_of(name: str, *choices: str) -> Value:
    def read(word: str) -> str:
        if word in choices:
            return word
        raise ValueError(f"one of {', '.join(choices)}")

    return Value(name, read, choices)


def text(name: str) -> Value:
    """An empty word is most often an unset shell variable."""

    def read(word: str) -> str:
        if word:
            return word
        raise ValueError("some text")

    return Value(name, read)


def _seconds(word: str) -> float:
    number = word.rstrip("mshd")
    try:
        seconds = float(number) * _UNITS[word[len(number) :] or "s"]
    except (ValueError, KeyError):
        seconds = 0
    if not 0 < seconds <= MAX_SECONDS:
        raise ValueError("a number of seconds above 0, or a time such as 500ms, 10m, 2h or 7d")
    return seconds


def _moment(word: str, *, is_end: bool = False) -> str:
    from datetime import UTC, datetime, timedelta

    from dinotty.time_units import last_unit_ms

    try:
        if "-" in word:
            moment = datetime.fromisoformat(word).astimezone()
            if is_end:
                moment += timedelta(milliseconds=last_unit_ms(word) - 1)
            return moment.isoformat(timespec="milliseconds")
        return (datetime.now(UTC) - timedelta(seconds=_seconds(word))).isoformat()
    except (ValueError, OverflowError, OSError):
        raise ValueError("an age such as 10m or 2h, or a time such as 2027-01-02T09:30") from None


def _variable(word: str) -> tuple[str, str]:
    name, equals, value = word.partition("=")
    if not (name and equals):
        raise ValueError("NAME=VALUE")
    return name, value


def _names(word: str) -> list[str]:
    names = [name.strip() for name in word.split(",")]
    if not all(names):
        raise ValueError("names with commas between them")
    return names


def _capabilities(word: str) -> list[str]:
    names = [name.removeprefix("terminal:") for name in _names(word)]
    if not set(names) <= set(CAPABILITIES.choices):
        raise ValueError(f"some of {', '.join(CAPABILITIES.choices)}")
    return [f"terminal:{name}" for name in names]


def _control_key(word: str) -> str:
    modifier, _, key = word.upper().replace("+", "-").partition("-")
    # Not C-[, which is Escape and begins every arrow key.
    if modifier in ("C", "CTRL") and len(key) == 1 and "@" <= key <= "_" and key != "[":
        return chr(ord(key) - ord("@"))
    raise ValueError("a key with Ctrl, such as C-] or C-q")


PANE = Value("P")
TAB = Value("T")
WINDOW = Value("W")
OBJECT = Value("OBJECT")
BLOCK = Value("BLOCK")
TOKEN = Value("NAME")
METHOD = Value("NAME")
DAEMON = Value("PATH|HOST:PORT|NAME|URL")
VERB = Value("VERB")
FILE = text("FILE")
FOLDER = text("DIR")
COUNT = whole_number("N", 1)
CHARACTERS = whole_number("N", 1, 16 * 1024 * 1024)
SECONDS = Value("SECONDS", _seconds)
MOMENT = Value("TIME", _moment)
LAST_MOMENT = Value("TIME", lambda word: _moment(word, is_end=True))
VARIABLE = Value("NAME=VALUE", _variable)
KINDS = Value("K[,K...]", _names)
CAPABILITIES = Value("C[,C...]", _capabilities, ("list", "read", "write", "create", "kill"))
CONTROL_KEY = Value("KEY", _control_key)
KEY = Value("KEY", str, ("Enter", "Escape", "Tab", "Backspace", "Up", "Down", "C-c", "C-d"))
