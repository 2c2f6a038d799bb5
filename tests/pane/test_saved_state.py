"""The stored form of a pane's state keeps up with the state machine's own."""

import pytest
from msgspec import inspect, msgpack

from dinotty.pane.machine.state import State
from dinotty.pane.saved_pane import FORMAT_VERSION, decode_checkpoint
from dinotty.pane.saved_state import SavedState, load_state, save_state


def fields(described, path=""):
    """The path of each field, through every struct that the type has in it."""
    if isinstance(described, inspect.StructType):
        for field in described.fields:
            yield f"{path}.{field.name}"
            yield from fields(field.type, f"{path}.{field.name}")
    elif isinstance(described, inspect.UnionType):
        for each in described.types:
            yield from fields(each, path)
    elif isinstance(described, inspect.VarTupleType):
        yield from fields(described.item_type, path)


def test_no_field_of_the_state_is_left_out_or_renamed_unnoticed():
    assert set(fields(inspect.type_info(State))) == set(fields(inspect.type_info(SavedState)))
    assert load_state(save_state(State("bash"))) == State("bash")


def test_a_later_format_is_refused_and_not_misread():
    with pytest.raises(ValueError, match="newer Dinotty"):
        decode_checkpoint(msgpack.encode({"version": FORMAT_VERSION + 1}))
