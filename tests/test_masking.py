"""A secret is masked in each of its forms, however it is wrapped and its stream is split."""

import base64
import json
import random
import textwrap
from itertools import pairwise
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dinotty import masking
from dinotty.access.secrets import MAX_SECRETS
from dinotty.masking import StreamMask, mask_bytes, mask_text

KEY = "sk-9fQ2/x+Lw7&Zp?0a~Tn4é"
PEM = "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG\n-----END KEY-----\n"
SECRETS = [("KEY", KEY), ("LONGER", f"{KEY}-more"), ("PEM", PEM), ("PIN", "a1a1a1b")]
LABEL = "[secret:KEY]"
seeded = settings(derandomize=True, max_examples=200, deadline=None)


@pytest.fixture(autouse=True, scope="module")
def secrets():
    masking.set_secrets(SECRETS)
    yield
    masking.set_secrets([])


def in_reads(data, cuts, known=None, **options):
    mask = StreamMask(**options)
    mask.known = known
    places = [0, *sorted(cut % (len(data) + 1) for cut in cuts), len(data)]
    return b"".join([*(mask.feed(data[a:b]) for a, b in pairwise(places)), mask.end()])


@pytest.mark.parametrize(
    "form",
    [
        KEY,
        quote(KEY),
        quote(KEY, safe=""),
        quote_plus(KEY),
        json.dumps(KEY)[1:-1],
        "\r\n".join(textwrap.wrap(KEY, 5, break_on_hyphens=False)),
        f"{KEY[:9]} \r{KEY[9:]}",
        f"{KEY[:9]}   \n    {KEY[9:]}",
    ],
)
def test_each_form_is_masked(form):
    assert mask_text(f"a={form}, b={form}") == f"a={LABEL}, b={LABEL}"


@pytest.mark.parametrize("before", [b"", b"u:", b"me:", b"user:"])
@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes])
def test_base64_is_masked_wherever_the_value_begins(before, encode):
    masked = mask_bytes(encode(b"x" * 45 + before + KEY.encode() + b"\n")).decode()
    assert len(masked.partition(LABEL)[2].strip()) in range(1, 6)


def test_colours_inside_a_value_stay_and_do_not_hide_it():
    assert (
        mask_text(f"{KEY[:3]}\x1b[1;31m\x1b[K{KEY[3:]}\x1b[m") == f"{LABEL}\x1b[1;31m\x1b[K\x1b[m"
    )


def test_the_longest_value_wins_and_lines_may_end_as_on_a_terminal():
    assert (
        mask_text(f"{KEY}-more {KEY}-mor a1a1a1a1b")
        == f"[secret:LONGER] {LABEL}-mor a1[secret:PIN]"
    )
    assert mask_text(PEM.replace("\n", "\r\n")) == "[secret:PEM]\r\n"


def test_the_short_start_of_a_value_is_shown_at_once_and_taken_back():
    mask = StreamMask(is_terminal=True)
    assert mask.feed(b"$ sk") == b"$ sk"
    assert mask.feed(KEY.encode()[2:12]) == b""
    assert mask.feed(KEY.encode()[12:] + b"!") == b"\b\b[secret:KEY]!"


pieces = st.lists(
    st.sampled_from([KEY, f"{KEY}-more", PEM, KEY[:4], KEY[:15], "a1", "b", "\r\n", "\x1b[0m", " "])
    | st.text(max_size=3)
)
cuts = st.lists(st.integers(0, 500), max_size=40)


def test_the_most_secrets_that_there_can_be_fit_in_the_automaton(capfd):
    """RE2 logs when it falls back on its slow way of matching."""
    chance = random.Random(1)
    values = [base64.b64encode(chance.randbytes(30)).decode() for _ in range(MAX_SECRETS)]
    masking.set_secrets(("MANY", value) for value in values)
    noise = base64.encodebytes(chance.randbytes(200_000))
    masked = mask_bytes(noise + values[-1].encode())
    masking.set_secrets(SECRETS)
    assert (masked, capfd.readouterr().err) == (noise + b"[secret:MANY]", "")


@seeded
@given(pieces, cuts)
def test_a_stream_is_masked_as_its_whole_text_is(pieces, cuts):
    data = "".join(pieces).encode()
    assert in_reads(data, cuts, is_live=False) == mask_bytes(data)
    for known in None, set():
        live = in_reads(data, cuts, known)
        assert live.count(b"[secret:") == mask_bytes(data).count(b"[secret:")
        assert KEY.encode() not in live


@seeded
@given(st.lists(st.sampled_from([KEY[:-1].encode(), b"sk", b"\x1b["]) | st.binary()), cuts)
def test_other_bytes_pass_unchanged(pieces, cuts):
    data = b"\0".join(pieces)
    assert in_reads(data, cuts, is_terminal=True) == data
