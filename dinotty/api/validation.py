"""Turns a caller's parameters into a method's request, or says what is wrong with them."""

import re
from collections.abc import Iterator
from functools import cache

import msgspec
from msgspec import NODEFAULT, inspect

from dinotty.errors import InvalidRequest
from dinotty.protocol.base import Request

_BAD_CHOICE = re.compile(r"Invalid enum value .*`\$\.(\w+)")


def validate(params: object, expected: type[Request], *, from_text: bool) -> Request:
    """`from_text`: numbers and booleans are read from text, which is all that a query has."""
    if isinstance(params, dict):
        if from_text:  # A form sends an option that was left blank as `name=`.
            blank = {name for name in _not_nullable(expected) if params.get(name) == ""}
            params = params | dict.fromkeys(blank)
        params = _as_meant(params, _not_nullable(expected))
    try:
        return msgspec.convert(params, expected, strict=not from_text)
    except msgspec.ValidationError as error:
        message = str(error)
    if (bad := _BAD_CHOICE.match(message)) and (field := _fields(expected).get(bad[1])):
        message += f"; the choices are {', '.join(_choices(field.type))}"
    raise InvalidRequest(message)


@cache
def _fields(request: type[Request]) -> dict[str, inspect.Field]:
    described = inspect.type_info(request)
    assert isinstance(described, inspect.StructType)
    return {field.encode_name: field for field in described.fields}


def _as_meant(params: dict[str, object], not_nullable: frozenset[str]) -> dict[str, object]:
    """Many clients write an option that was left out as null, and a whole number as 1500.0."""
    return {
        name: int(value) if type(value) is float and value.is_integer() else value
        for name, value in params.items()
        if value is not None or name not in not_nullable
    }


@cache
def _not_nullable(request: type[Request]) -> frozenset[str]:
    """The options for which null can only mean the default."""
    return frozenset(name for name, each in _fields(request).items() if _null_means_default(each))


def _null_means_default(field: inspect.Field) -> bool:
    has_default = field.default is not NODEFAULT or field.default_factory is not NODEFAULT
    return has_default and not any(
        isinstance(each, inspect.NoneType) for each in _parts(field.type)
    )


def _choices(described: inspect.Type) -> Iterator[str]:
    for part in _parts(described):
        if isinstance(part, inspect.LiteralType):
            yield from map(str, part.values)
        elif isinstance(part, inspect.EnumType):
            yield from (each.value for each in part.cls)
        elif isinstance(part, inspect.ListType):
            yield from _choices(part.item_type)
        elif isinstance(part, inspect.DictType):
            yield from _choices(part.key_type)


def _parts(described: inspect.Type) -> list[inspect.Type]:
    """The types that a value may have."""
    if isinstance(described, inspect.Metadata):
        return _parts(described.type)
    if isinstance(described, inspect.UnionType):
        return [part for each in described.types for part in _parts(each)]
    return [described]
