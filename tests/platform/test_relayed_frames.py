"""The daemon's side of pipes over a terminal, given the relay's frames as bytes."""

import base64
from unittest.mock import Mock

from hypothesis import given, settings
from hypothesis import strategies as st

from dinotty_platform.pipes.relayed import RelayedPipes

NOISE = st.lists(st.sampled_from([b"a", b"\r\n", b"\x1b", b"\x1b]5133;", b"\x1b\\"])).map(b"".join)


class Relay:
    def __init__(self, has_input=False):
        self.got = {"stdout": b"", "stderr": b""}
        self.line = Mock()
        self.pipes = RelayedPipes(self.take, self.line, has_input=has_input)
        self.tag = self.pipes.relay_arguments.split()[0].encode()
        self.pipes.filter(self.frame(b"ready", b"base64"))

    def take(self, stream, data):
        self.got[stream] += data

    def frame(self, kind, payload=b""):
        return b"\x1b]5133;%s;%s;%d;%s\x1b\\" % (self.tag, kind, len(payload), payload)

    def output(self, data, kind=b"o"):
        """With the line ends that `base64` adds on some systems, as a terminal passes them on."""
        return self.frame(kind, base64.encodebytes(data)).replace(b"\n", b"\r\n")


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(NOISE, st.binary(max_size=99), st.binary(max_size=9))), st.integers(1, 70)
)
def test_frames_and_other_output_come_apart_however_they_are_split(parts, size):
    relay = Relay()
    stream = b"".join(
        each + relay.output(out) + relay.output(err, b"e") for each, out, err in parts
    )
    stream += relay.output(b"\xff%s\xfflate" % relay.tag) + relay.frame(b"done")
    shown = b"".join(
        relay.pipes.filter(stream[at : at + size]) for at in range(0, len(stream), size)
    )
    relay.pipes.close()
    assert [shown, *relay.got.values()] == [b"".join(part[i] for part in parts) for i in range(3)]
    assert not relay.pipes.is_damaged


def test_other_output_within_a_frame_is_not_taken_for_the_commands():
    relay = Relay()
    relay.pipes.filter(relay.output(b"one two").replace(b"b25l", b"b25lword"))
    assert (relay.pipes.is_damaged, relay.got["stdout"]) == (True, b"")


def test_output_is_not_whole_if_the_relay_never_finished():
    relay = Relay()
    relay.pipes.filter(relay.output(b"half"))
    relay.pipes.close()
    assert (relay.pipes.is_damaged, b"lost" in relay.got["stderr"]) == (True, True)


async def test_after_a_spoilt_answer_the_input_is_never_ended():
    relay = Relay(has_input=True)
    relay.pipes.filter(relay.frame(b"ask"))
    await relay.pipes.write(b"one")
    relay.pipes.filter(relay.frame(b"cut"))
    await relay.pipes.end_input()
    relay.line.send.assert_called_once_with(b"4\nb25l\n")
    relay.line.interrupt.assert_called_once()
