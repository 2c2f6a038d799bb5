"""Replaces the values of secrets with `[secret:NAME]`, in streams of output and in texts.

Output is masked just before it enters a terminal or the capture of a pipe. Replies, screens,
searches, events and stored history are all made from those, so none of them can hold a value.

Like a logging filter, the set of values belongs to the whole process.
"""

import base64
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from urllib.parse import quote, quote_plus

# Bytes of a value, apart from white space. A shorter one would be found in ordinary output.
MIN_LENGTH = 6

# What programs put inside a value as they wrap, indent or colour it. Matching skips it.
_GAP = rb"(?:[ \t\r\n]|\x1b\[[0-?]*[ -/]*[@-~]|\x1b\([0B])*"
_UNFINISHED_ESCAPE = rb"\x1b[\[(]?[0-?]*"
# Bytes of one gap: enough for the padding of the widest row.
_MAX_GAP = 2048
# RE2 looks for this many bytes of each form, so that its automaton stays small.
_HEAD = 10

_gap = re.compile(rb"%b(?:%b\Z)?" % (_GAP, _UNFINISHED_ESCAPE))
_text = re.compile(rb"[^ \t\r\n\x1b]*")
_escape = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\([0B]")


class _Match(NamedTuple):
    """The data has the first `length` bytes of a form, and they end at `end`."""

    length: int
    end: int
    form: bytes
    name: str

    @property
    def is_whole(self) -> bool:
        return self.length == len(self.form)


class _Finder:
    def __init__(self, names: dict[bytes, str]) -> None:
        """`names` has the secret's name for each form."""
        import re2  # A daemon that has no secrets need not load it.

        self._by_first_byte = defaultdict(list)
        for form, name in names.items():
            self._by_first_byte[form[0]].append((form, name))
        options = re2.Options()
        options.encoding, options.max_mem = re2.Options.Encoding.LATIN1, 64 * 1024 * 1024
        self._search = re2.compile(_any_of({form[:_HEAD] for form in names}), options).search

    def find(self, data: bytes, at: int) -> tuple[int, list[_Match]]:
        """The first place where forms begin that are whole, or that the end of the data cuts."""
        while candidate := self._search(data, at):
            start = candidate.start()
            found = (_match(*each, data, start) for each in self._by_first_byte[data[start]])
            if matches := [match for match in found if match]:
                return start, matches
            at = start + 1
        return len(data), []


_finder: _Finder | None = None


def set_secrets(secrets: Iterable[tuple[str, str]]) -> None:
    """Mask these from now on, and no others. Each is a name and a value."""
    global _finder
    names = {form: name for name, value in secrets for form in _forms(value)}
    _finder = _Finder(names) if names else None


def can_mask(value: str) -> bool:
    return len(_without_gaps(value.encode())) >= MIN_LENGTH


class StreamMask:
    """Masks one stream, however it is split into reads.

    When a read ends in what may be the start of a value, that is held back until the next read. A
    start of a few bytes is let through, since prompts and the echo of keys must not wait. On a
    terminal, backspaces take those bytes back if the rest of the value follows.
    """

    def __init__(self, *, is_terminal: bool = False, is_live: bool = True) -> None:
        """Unless `is_live`, nobody reads before the stream's end, and nothing is let through."""
        # The only secrets whose starts are held back, or None for all. A program that sees which of
        # its guesses are held back can find a value, so a confined one must already have it.
        self.known: set[str] | None = None
        self._is_terminal = is_terminal
        self._most_let_through = MIN_LENGTH - 1 if is_live else 0
        # The possible start of a value, and how many of its bytes have been let through.
        self._tail = b""
        self._passed = 0

    def another(self, *, is_terminal: bool = False, is_live: bool = True) -> "StreamMask":
        """A mask for another stream from the same programs."""
        mask = StreamMask(is_terminal=is_terminal, is_live=is_live)
        mask.known = self.known
        return mask

    def add_known(self, names: Iterable[str]) -> None:
        """The programs have been given these secrets."""
        if self.known is not None:
            self.known.update(names)

    @property
    def is_holding(self) -> bool:
        return len(self._tail) > self._passed

    def feed(self, data: bytes, *, is_last: bool = False) -> bytes:
        """Returns what may be shown now."""
        if _finder is None and not self._tail:
            return data
        data, done = self._tail + data, self._passed
        self._tail, self._passed = b"", 0
        pieces, at = list[bytes](), 0
        while _finder and at < len(data):
            start, matches = _finder.find(data, at)
            whole = max((match for match in matches if match.is_whole), default=None)
            if not is_last and not all(match.is_whole for match in matches):
                end = len(data) if all(map(self._may_pass, matches)) else max(start, done)
                self._tail, self._passed = data[start:], end - start
                return b"".join([*pieces, data[done:end]])
            if whole is None:
                at = start + 1
                continue
            passed = data[start:done]
            pieces += [
                data[done:start],
                b"\b" * len(passed) if self._is_terminal and _is_plain(passed) else b"",
                b"[secret:%b]" % whole.name.encode(),
                # The escapes inside a value may turn off a colour that was on before it.
                *(
                    each[0]
                    for each in _escape.finditer(data, start, whole.end)
                    if each.end() > done
                ),
            ]
            at, done = whole.end, max(whole.end, done)
        return b"".join([*pieces, data[done:]])

    def end(self) -> bytes:
        """The stream has ended. Returns what was held back."""
        return self.feed(b"", is_last=True)

    def _may_pass(self, match: _Match) -> bool:
        if self.known is not None and match.name not in self.known:
            return not match.is_whole
        return match.length <= min(self._most_let_through, len(match.form) // 3)


def mask_bytes(data: bytes) -> bytes:
    return StreamMask().feed(data, is_last=True)


def mask_text(text: str) -> str:
    if _finder is None:
        return text
    return mask_bytes(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")


def mask_json(value: Any) -> Any:
    """Plain data, with each text in it masked."""
    if isinstance(value, dict):
        return {name: mask_json(item) for name, item in value.items()}
    if isinstance(value, list):
        return [mask_json(item) for item in value]
    return mask_text(value) if isinstance(value, str) else value


def _any_of(heads: set[bytes]) -> bytes:
    """A pattern for these bytes with gaps between them, which the end of the data may cut short.

    Heads that begin alike share a branch. As separate branches, a few hundred would be too many
    for RE2's automaton.
    """
    branches = []
    for first in sorted({head[0] for head in heads}):
        rests = {head[1:] for head in heads if head[0] == first}
        if b"" in rests:
            branches.append(rb"\x%02x" % first)
        else:
            parts = first, _GAP, _any_of(rests), _UNFINISHED_ESCAPE
            branches.append(rb"\x%02x%b(?:%b|(?:%b)?\z)" % parts)
    return b"|".join(branches)


def _match(form: bytes, name: str, data: bytes, at: int) -> _Match | None:
    length = 0
    while True:
        text = _text.match(data, at, at + len(form) - length)
        if not (text and text[0] and form.startswith(text[0], length)):
            return None
        length, end = length + len(text[0]), text.end()
        gap = _gap.match(data, end, end + _MAX_GAP)
        at = gap.end() if gap else end
        if length == len(form) or at == len(data):
            return _Match(length, end, form, name)


def _forms(value: str) -> set[bytes]:
    """The value as it is, in a JSON string, in a URL and in base64."""
    in_urls = [quote_plus(value), *(quote(value, safe) for safe in ("", "/", "!*'()"))]
    in_urls += [re.sub("%..", lambda code: code[0].lower(), each) for each in in_urls]
    texts = value, json.dumps(value)[1:-1], *in_urls
    forms = {_without_gaps(text.encode()) for text in texts} | set(_base64_forms(value.encode()))
    return {form for form in forms if len(form) >= MIN_LENGTH}


def _base64_forms(value: bytes) -> Iterator[bytes]:
    """In a longer text, a value begins at any of the three bytes of a base64 group.

    The characters at its edges depend on its neighbours too, and are left out.
    """
    for offset in range(3):
        first, last = (offset * 8 + 5) // 6, (offset + len(value)) * 8 // 6
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            yield encode(bytes(offset) + value)[first:last]


def _without_gaps(data: bytes) -> bytes:
    return re.sub(_GAP, b"", data)


def _is_plain(data: bytes) -> bool:
    """Whether each byte took one cell of the cursor's row."""
    return data.isascii() and data.decode().isprintable()
