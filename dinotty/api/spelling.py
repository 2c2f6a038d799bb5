"""The control API's spelling of the catalog's types, which are declared in the Open API's.

Names become camelCase and drop `_id`, since a label serves as well: `pane_id` is `pane`.
"""

import operator
import types
import typing
from functools import cache, reduce
from typing import Annotated, Any, get_args, get_origin

import msgspec

_IRREGULAR = {"new_pane_id": "pane"}


def control_name(name: str) -> str:
    first, *rest = _IRREGULAR.get(name, name).removesuffix("_id").split("_")
    return first + "".join(word.capitalize() for word in rest)


def control_type(annotation: Any) -> Any:
    """The same type with every struct in it replaced by a subclass that has control names."""
    if isinstance(annotation, type) and issubclass(annotation, msgspec.Struct):
        return _control_struct(annotation)
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return Annotated[control_type(arguments[0]), *arguments[1:]]
    if origin in (typing.Union, types.UnionType):
        return reduce(operator.or_, map(control_type, arguments))
    if origin in (list, dict):
        return origin[*map(control_type, arguments)]
    return annotation


def to_control(value: object) -> Any:
    """A result as plain JSON values, with control names."""
    if isinstance(value, msgspec.Struct):
        return {
            name: to_control(item)
            for attribute, name in _names(type(value))
            if (item := getattr(value, attribute)) is not msgspec.UNSET
        }
    if isinstance(value, list):
        return [item if isinstance(item, str) else to_control(item) for item in value]
    if isinstance(value, dict):
        return {key: to_control(item) for key, item in value.items()}
    return value


@cache
def _names(struct: type[msgspec.Struct]) -> list[tuple[str, str]]:
    return [(name, control_name(name)) for name in struct.__struct_fields__]


@cache
def _control_struct(struct: type[msgspec.Struct]) -> type[msgspec.Struct]:
    fields = [
        (
            each.name,
            control_type(each.type),
            msgspec.field(name=control_name(each.name), default_factory=each.default_factory)
            if callable(each.default_factory)
            else msgspec.field(name=control_name(each.name), default=each.default),
        )
        for each in msgspec.structs.fields(struct)
    ]
    return msgspec.defstruct(
        struct.__name__,
        fields,
        bases=(struct,),
        kw_only=True,
        namespace={"__doc__": struct.__doc__},
    )
