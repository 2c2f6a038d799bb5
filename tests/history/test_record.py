"""history.db on its own: its limits, its queries and its stored output, without a daemon."""

import asyncio
import random
import sqlite3
from contextlib import closing

import pytest

from dinotty.errors import DinottyError
from dinotty.history.blocks import PERSON, Block
from dinotty.history.output import START, Output
from dinotty.history.record import output_copy, queries
from dinotty.history.record.output_copy import OutputCopy
from dinotty.history.record.queries import Query
from dinotty.history.record.record import Record, now_ms
from dinotty.history.record.stored_output import StoredOutput
from dinotty.history.record.tables import CommandRow, PaneRow
from dinotty.protocol.history import HistorySettings
from dinotty.signal import Signal
from dinotty.terminal import Position, Terminal

PANE = PaneRow("pane:1", None, None, None)
DAY = 86_400_000


@pytest.fixture
async def record(tmp_path):
    record = Record(tmp_path, HistorySettings(output=True))
    await record.start([])
    yield record
    await record.close()


def put(record, command, block_id=None, age=0):
    began = now_ms() - age
    ending = False, 0, None, began, began, "shell_integration", 0
    row = CommandRow(block_id or command, PANE.id, "person", None, *ending, None, None, command)
    record.put_command(row, PANE)


async def found(record, **query):
    rows = await record.read(lambda db: list(queries.find(db, Query(**query))))
    return [each.row.command for each in rows[::-1]]


def begin(record):
    terminal, block = Terminal(20, 5, lambda notice: None), Block("flood", None, PERSON)
    block.begin(Output(terminal.record()))
    put(record, block.command, block.id)
    record.copy_output(OutputCopy(block, block.output, is_adopted=False), Signal())
    return terminal, block


def feed(terminal, text):
    terminal.feed(text.encode())
    while terminal.busy:
        terminal.work()


def read(record, block, *arguments):
    def query(db):
        (row,) = queries.find(db, Query(block=block.id))
        return StoredOutput(db, row.number).read(*arguments)

    return record.read(query)


async def test_text_is_found_exactly_where_python_finds_it(record, monkeypatch):
    monkeypatch.setattr(queries, "_MAX_CANDIDATES", 5)
    chance, letters = random.Random(1), "abAéÉ *?[]^-\"'%\\\n"
    commands = list(dict.fromkeys("".join(chance.choices(letters, k=30)) for _ in range(150)))
    for command in commands:
        put(record, command)
    for _ in range(200):
        start = chance.randrange(25)
        text = chance.choice(commands)[start : start + chance.randint(1, 6)].swapcase()
        expected = [each for each in commands if text.lower() in each.lower()]
        assert await found(record, text=text) == expected, text


@pytest.mark.parametrize("seed", range(5))
async def test_stored_output_reads_as_the_blocks_own_whenever_it_was_written(
    record, monkeypatch, seed
):
    monkeypatch.setattr(output_copy, "PART_SIZE", 64)
    chance, (terminal, block) = random.Random(seed), begin(record)
    pieces = [
        "line\r\n",
        "é漢" * 40,
        "\r50%",
        "\x1b[2Aredrawn\x1b[K\r\n\r\n",
        "\r\n",
        "\x1b[H\x1b[2J",
    ]
    for _ in range(200):
        feed(terminal, chance.choice(pieces))
        if chance.random() < 0.2:
            await record.flush()
    block.output.close()
    block.end(0)
    assert await read(record, block, START, 10**6) == block.output.read(START, 10**6)
    for _ in range(30):
        start = Position(chance.randrange(block.output.end().line), chance.choice([0, 2]))
        arguments = start, chance.randint(1, 300), chance.choice([None, 1, 3])
        assert await read(record, block, *arguments) == block.output.read(*arguments)


async def test_old_commands_go_when_the_days_are_cut(record):
    for age in (40, 20, 0):
        put(record, f"{age} days", age=age * DAY)
    record.configure(HistorySettings(days=25))
    assert await found(record) == ["20 days", "0 days"]
    record.configure(HistorySettings(days=1))
    assert await found(record) == ["0 days"]


async def test_the_files_keep_to_their_size_and_old_output_goes_before_commands(record, tmp_path):
    def size():
        return sum(path.stat().st_size for path in tmp_path.iterdir())

    record.configure(HistorySettings(output=True, max_size_mb=1))
    chance, blocks = random.Random(1), []
    for _ in range(12):
        terminal, block = begin(record)
        feed(terminal, "".join(f"{chance.randbytes(9).hex()}\r\n" for _ in range(15_000)))
        block.end(0)
        await record.flush()
        blocks.append(block)
        assert size() <= 2**20
    assert len(await found(record)) == 12
    texts = [(await read(record, block, START, 10)).text for block in blocks]
    assert (texts[0], len(texts[-1])) == ("", 10)

    for n in range(3000):
        put(record, f"{n} {chance.randbytes(100).hex()}")
        if n % 100 == 0:
            await record.flush()
    kept = [int(each.split()[0]) for each in await found(record)]
    assert kept == list(range(3000 - len(kept), 3000))
    assert len(kept) > 100
    assert size() <= 2**20


async def test_a_deleted_file_is_begun_again(record, tmp_path):
    put(record, "before")
    await record.flush()
    await asyncio.to_thread(record._database.close)  # Windows deletes no file that is open.
    (tmp_path / "history.db").unlink()
    put(record, "after")
    assert await found(record) == ["after"]


async def test_a_file_of_a_later_format_is_left_as_it_is(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "history.db")) as db:
        db.execute("PRAGMA user_version = 2")
    before, record = path.read_bytes(), Record(tmp_path, HistorySettings())
    await record.start([])
    put(record, "true")
    with pytest.raises(DinottyError, match="newer Dinotty"):
        await found(record)
    assert [each.kind for each in await record.notices()] == ["unwritable"]
    await record.close()
    assert path.read_bytes() == before
