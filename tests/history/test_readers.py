"""Over generated output with clears, redraws and restarts, each line reaches a reader once."""

import random

import msgspec
import pytest

from dinotty.history.live_search import OutputSearch
from dinotty.history.saved_blocks import SavedHistory, Transcripts
from dinotty.history.search import Pattern
from dinotty.history.segments import Cursor, History
from dinotty.runs.reading import read_since, read_up_to, sift_since
from dinotty.terminal import Terminal

ROWS = 6
CLEARS = ["\x1b[H\x1b[2J\x1b[3J", "\x1b[2J\x1b[3J\x1b[H", "\x1b[1;1H\x1b[0J", "\x1bc"]


class Program:
    """Writes lines that all differ, and knows which of them its output holds."""

    def __init__(self, rng):
        self.rng, self.lines, self.count, self.on_screen = rng, [], 0, 0
        self.terminal = Terminal(20, ROWS, lambda notice: None)
        self.history = History(self.terminal)
        self.history.begin_segment()

    def write(self, text):
        self.terminal.feed(text.encode())
        while self.terminal.busy:
            self.terminal.work()

    def new_line(self):
        self.count += 1
        return f"<{self.count}>" + "." * self.rng.randrange(5)

    def print_lines(self):
        for _ in range(self.rng.choice([1, 2, 9])):
            self.lines.append(self.new_line())
            self.write(f"{self.lines[-1]}\r\n")
            self.on_screen = min(self.on_screen + 1, ROWS - 1)

    def clear(self):
        self.write(self.rng.choice(CLEARS))
        self.on_screen = 0

    def redraw_line(self):
        if up := self.rng.randint(0, self.on_screen):
            self.lines[-up] = self.new_line()
            self.write(f"\x1b[{up}A\x1b[2K{self.lines[-up]}\r\x1b[{up}B")

    def erase_lines(self):
        if up := self.rng.randint(0, self.on_screen):
            del self.lines[-up:]
            self.on_screen -= up
            self.write(f"\x1b[{up}A\x1b[J")

    def begin_command(self):
        self.history.begin_segment()
        self.on_screen = 0

    def restart(self):
        transcripts = Transcripts()
        saved = msgspec.msgpack.encode(self.history.save(transcripts))
        snapshot = self.terminal.snapshot(transcripts.in_order)
        self.terminal, loaded = Terminal.restore(snapshot, lambda notice: None)
        self.history = History(self.terminal)
        self.history.load(msgspec.msgpack.decode(saved, type=SavedHistory), loaded)


class Reader:
    def __init__(self, program):
        self.program, self.cursor, self.had = program, Cursor(0), []

    def take(self, news):
        assert not news.lost
        self.had += news.text.split()
        self.cursor = Cursor.parse(str(news.cursor))
        assert len(set(self.had)) == len(self.had), "a line came twice"
        assert news.more or set(self.program.lines) <= set(self.had), "a line was missed"

    async def read(self, rng):
        self.take(read_since(self.program.history, self.cursor, rng.choice([12, 30, 1000])))

    async def filter(self, rng):
        pattern, limit = Pattern("<", literal=True), rng.choice([12, 1000])
        self.take(await sift_since(self.program.history, self.cursor, limit, pattern, None))

    async def wait(self, rng):
        history, lines = self.program.history, self.program.lines
        line = rng.choice(lines[-8:] or ["<none>"])
        found = await OutputSearch(history, Pattern(line, literal=True), self.cursor).scan()
        assert bool(found) == (line in lines and line not in self.had)
        if found:
            self.take(read_up_to(history, self.cursor, found.after_line, 10_000))
            assert self.had[-1] == line


@pytest.mark.parametrize("seed", range(40))
async def test_each_line_reaches_a_reader_once_and_no_wait_matches_what_it_has_had(seed):
    rng = random.Random(seed)
    program = Program(rng)
    readers = [Reader(program), Reader(program)]
    writes = [program.print_lines, program.redraw_line] * 3
    writes += [program.clear, program.erase_lines, program.begin_command, program.restart]
    for _ in range(80):
        rng.choice(writes)()
        if rng.random() < 0.5:
            reader = rng.choice(readers)
            await rng.choice([reader.read, reader.filter, reader.wait])(rng)
    for reader in readers:
        reader.take(read_since(program.history, reader.cursor, 100_000))
