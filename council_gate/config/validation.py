"""Settings that people write by hand, checked against a model, with errors that say where."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from council_gate.domain.errors import GateError, nearest

M = TypeVar("M", bound=BaseModel)


def spelled(key: object) -> str:
    return str(key).strip().lower().replace("_", "-")


def validated(model: type[M], values: Mapping[str, Any], origin: str) -> M:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A misspelt key also makes the right one missing, and the first is the better clue.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        key = ".".join(str(step) for step in first["loc"] if "[" not in str(step))
        value = first["input"]
        if first["type"] == "extra_forbidden":
            problem = f"unknown key. {nearest(str(first['loc'][-1]), _keys(model, first['loc']))}"
        elif first["type"] == "literal_error" and isinstance(value, str):
            right = str(first["ctx"]["expected"]).split("'")[1::2]
            problem = f"'{value}' is not allowed. {nearest(value, right)}"
        else:
            given = f", not {value!r}" if isinstance(value, str | int | float) else ""
            problem = f"{first['msg'].removeprefix('Value error, ')}{given}."
        raise GateError(f"{origin}: {key}: {problem}") from None


def _keys(model: type[BaseModel], location: tuple[int | str, ...]) -> list[str]:
    """The keys that are right at the place where a wrong one stands."""
    for step in location[:-1]:
        if field := model.model_fields.get(str(step).replace("-", "_")):
            model = next(_models(field.annotation), model)
    return [spelled(name) for name in model.model_fields]


def _models(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _models(inner)
