"""YAML that people write by hand, read with errors that say where."""

from typing import Any

import yaml

from council_gate.config.validation import spelled
from council_gate.domain.errors import GateError
from council_gate.domain.limits import MAX_CONFIG_BYTES


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """YAML would let the second of two equal keys win in silence."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and (name := spelled(key.value)) in seen:
                raise yaml.MarkedYAMLError(None, None, f"'{name}' is given twice", key.start_mark)
            seen.add(spelled(key.value))
        return super().construct_mapping(node, deep)


def read_mapping(name: str, data: bytes) -> dict[str, Any]:
    """Top-level keys come back as flags spell them. A key with no value is not set."""
    if len(data) > MAX_CONFIG_BYTES:
        raise GateError(f"{name} is over the limit of {MAX_CONFIG_BYTES:,} bytes.")
    try:
        document = yaml.load(data, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        advice = " Quote a value that starts with `*`." if "alias" in str(error) else ""
        raise GateError(f"{name}{line}: not valid YAML: {error.problem}.{advice}") from None
    except yaml.YAMLError:
        raise GateError(f"{name} is not readable text. Save it as UTF-8.") from None
    # PyYAML lets these through for a tagged value or a date that it cannot build.
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise GateError(f"{name}: not valid YAML: {error}.") from None
    if document is not None and not isinstance(document, dict):
        raise GateError(f"{name} must hold `key: value` lines.")
    return {spelled(key): value for key, value in (document or {}).items() if value is not None}
