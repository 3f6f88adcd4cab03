"""Built-in rubrics, and the user's own, which may extend one."""

from collections.abc import Callable, Sequence
from pathlib import Path, PurePath
from typing import Annotated

import yaml
from pydantic import AfterValidator, Field

from council_gate.config.documents import read_mapping
from council_gate.config.settings import AnyCase, AnySeverity, Name, RuleEntries, RuleEntry, Strict
from council_gate.config.validation import spelled, validated
from council_gate.domain.errors import GateError, nearest
from council_gate.domain.rubric import SEVERITIES, Criterion, Rubric, Rule, Severity


def _and_graver(named: tuple[Severity, ...]) -> tuple[Severity, ...]:
    return SEVERITIES[: max(map(SEVERITIES.index, named)) + 1]


Blocking = Annotated[tuple[AnySeverity, ...], Field(min_length=1), AfterValidator(_and_graver)]


class CriterionEntry(Strict):
    weight: float = Field(1, ge=0)
    question: str = ""
    anchors: dict[Annotated[int, Field(ge=1, le=10)], str] = {}
    remedy: str = ""


class RubricFile(Strict):
    name: str = ""
    extends: Annotated[str | None, AnyCase] = None
    description: str = ""
    criteria: dict[Name, CriterionEntry] = {}
    blocks: str = ""
    blocking: Blocking = ("critical", "major")
    minimum_score: float = Field(6, ge=0, le=10)
    rules: RuleEntries = ()


def built_in() -> dict[str, Path]:
    package = Path(__file__).parent.parent
    # A wheel carries them inside the package; a checkout has them beside it.
    folder = package / "rubrics" if (package / "rubrics").is_dir() else package.parent / "rubrics"
    return {path.stem: path for path in sorted(folder.glob("*.yml"))}


def load_rubric(name: str, read: Callable[[str], bytes | None] = lambda _: None) -> Rubric:
    """A built-in name wins, so that a file in the change cannot stand in for it."""
    known = built_in()
    path = known.get(name.lower())
    data = path.read_bytes() if path else read(name)
    if data is None:
        raise GateError(f"There is no rubric or rubric file '{name}'. {nearest(name, known)}")
    return parse_rubric(path.stem if path else name, data)


def parse_rubric(origin: str, data: bytes) -> Rubric:
    file = validated(RubricFile, read_mapping(origin, data), origin)
    if file.extends and file.extends not in built_in():
        raise GateError(
            f"{origin}: extends: not a built-in rubric. {nearest(file.extends, built_in())}"
        )
    parent = load_rubric(file.extends) if file.extends else Rubric(name="", criteria={})
    inherited = {"description", "blocks", "blocking", "minimum_score"}
    own = {key: getattr(file, key) for key in inherited & file.model_fields_set}
    own["name"] = file.name or PurePath(origin).stem
    own["criteria"] = _criteria(origin, parent, file)
    return with_rules(parent.model_copy(update=own), file.rules)


def with_rules(rubric: Rubric, entries: Sequence[RuleEntry]) -> Rubric:
    """One with the id of a rule that is already there replaces it."""
    rules = {rule.id.lower(): rule for rule in rubric.rules}
    for entry in entries:
        rules[entry.id.lower()] = Rule(**dict(entry))
    return rubric.model_copy(update={"rules": tuple(rules.values())})


def _criteria(origin: str, parent: Rubric, file: RubricFile) -> dict[str, Criterion]:
    criteria = dict(parent.criteria)
    for written, entry in file.criteria.items():
        name = written.lower()
        if name in criteria:
            criteria[name] = criteria[name].model_copy(update=entry.model_dump(exclude_unset=True))
        elif entry.question:
            criteria[name] = Criterion(**dict(entry))
        else:
            hint = nearest(name, criteria) if criteria else ""
            raise GateError(f"{origin}: criteria.{name}: a new criterion needs a question. {hint}")
    kept = {name: criterion for name, criterion in criteria.items() if criterion.weight}
    if not kept:
        raise GateError(f"{origin}: criteria: give at least one, or add `extends: default`.")
    return kept


def as_yaml(rubric: Rubric) -> str:
    """A rubric file that stands alone and means the same."""
    document = {spelled(key): value for key, value in rubric.model_dump().items() if value != ""}
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=100)
