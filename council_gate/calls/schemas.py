"""A reply's JSON Schema, made from its pydantic model in the one form that every provider takes.

That form has every field required, no others allowed, and no references, bounds or defaults.
pydantic's own schema has all of those, and builds each model's validator on the way.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic import BaseModel

Schema = dict[str, Any]

_PLAIN = {str: "string", int: "integer", float: "number", bool: "boolean"}


def schema_of(
    shape: type[BaseModel], choices: Mapping[str, Sequence[str]], without: Collection[str]
) -> Schema:
    """Fields keep the model's order, which is the order that a member writes them in."""
    return _Writer(choices, without).model(shape)


class _Writer(NamedTuple):
    choices: Mapping[str, Sequence[str]]
    without: Collection[str]

    def model(self, shape: type[BaseModel]) -> Schema:
        fields = shape.model_fields
        asked = filter(self._is_asked, fields)
        return _object({name: self._value(name, fields[name].annotation) for name in asked})

    def _is_asked(self, name: str) -> bool:
        if name in self.choices and not self.choices[name]:
            return False
        return name not in self.without

    def _value(self, name: str, annotation: Any) -> Schema:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            return self._value(name, arguments[0])
        if origin in (Union, UnionType):
            (required,) = (each for each in arguments if each is not NoneType)
            return self._value(name, required)
        if origin is Literal:
            return _enum(self.choices.get(name, arguments))
        if origin in (tuple, list):
            return {"type": "array", "items": self._value(name, arguments[0])}
        if origin is dict:
            return _object(dict.fromkeys(self.choices[name], self._value("", arguments[1])))
        if issubclass(annotation, BaseModel):
            return self.model(annotation)
        if name in self.choices:
            return _enum(self.choices[name])
        return {"type": _PLAIN[annotation]}


def _object(fields: dict[str, Schema]) -> Schema:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def _enum(values: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(values)}
