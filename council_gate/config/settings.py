"""Every setting, under the name that flags, variables and config files share.

One that has no flag has a docstring, which the manual's reference quotes.
"""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from council_gate.domain.events import EventKind
from council_gate.domain.frozen import Frozen
from council_gate.domain.rubric import Severity


def _listed(value: object) -> object:
    """`a, b` on a command line, or one to a line in a workflow, is a list."""
    if isinstance(value, str):
        return [item.strip() for item in value.replace("\n", ",").split(",") if item.strip()]
    return value


def _lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
AnyCase = BeforeValidator(_lowered)
Tier = Literal["quick", "balanced", "high", "reasoning"]
"""The lowest first."""
Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,47}$")]
EventChoice = Annotated[Literal[EventKind, "all"], AnyCase]
EventChoices = Annotated[tuple[EventChoice, ...], BeforeValidator(_listed)]
AnySeverity = Annotated[Severity, AnyCase]


class Strict(Frozen):
    """For what people write by hand: hyphens in keys, and no key that is not known."""

    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        validate_by_name=True,
        alias_generator=lambda name: name.replace("_", "-"),
    )


class Endpoint(Strict):
    """An OpenAI-compatible server, seated as `NAME:model`."""

    base_url: str
    api_key_env: str | None = None
    headers_env: dict[str, str] = {}
    """Extra headers, each with the variable that holds its value."""
    concurrency: int = Field(4, ge=1)


class RuleEntry(Strict):
    id: Name
    text: str = Field(min_length=1)
    paths: Names = ()
    severity: AnySeverity = "major"
    scope: Annotated[Literal["file", "change"], AnyCase] = "file"


def _distinct(rules: tuple[RuleEntry, ...]) -> tuple[RuleEntry, ...]:
    ids = {rule.id.lower() for rule in rules}
    if len(ids) < len(rules) or "none" in ids:
        raise ValueError("each needs an id of its own, other than 'none'")
    return rules


RuleEntries = Annotated[tuple[RuleEntry, ...], Field(max_length=60), AfterValidator(_distinct)]


class RepoConfig(Strict):
    """What a repository's config may set."""

    members: Names = ()
    chair: str | None = None
    tier: Annotated[Tier, AnyCase] = "balanced"
    tiers: dict[Annotated[Tier, AnyCase], Names] = {}
    """Paths by tier. A match never lowers `tier`, and above `quick` it ends the fast path."""
    rubric: str = "default"
    rules: RuleEntries = ()
    """Rules in plain words. They add to the rubric's."""
    depth: Annotated[Literal["quick", "auto", "full"], AnyCase] = "auto"
    rounds: int = Field(0, ge=0, le=5)
    rotate: bool = False
    specialist: bool = False
    fast_path: bool = False
    confidence_threshold: float = Field(0.6, ge=0, le=1)
    on_unclear: Annotated[Literal["fail", "pass"], AnyCase] = "fail"
    timeout: float | None = Field(None, gt=0)
    max_cost: float | None = Field(None, ge=0)
    ignore: Names = ()
    """Paths that are never sent, not as context either. Your own list adds to the repository's."""
    allow_secrets: Names = ()
    """Paths where a credential is masked but does not block."""
    guidelines: Names = ("AGENTS.md", "CLAUDE.md", "REVIEW.md", ".github/copilot-instructions.md")
    """The files of guidance that members read."""
    personas: dict[str, str] = {}
    """Your own personas, by name."""
    overrides: bool | Names = True
    """Who may override or dismiss: anyone with write access, `false`, or a list of logins."""
    self_dismiss: bool = False
    """An author with write access may dismiss findings on their own pull request."""
    drafts: bool = True
    """`false` leaves a draft pull request unreviewed until it is ready."""


class Preferences(RepoConfig):
    """What the user's own config may set."""

    endpoints: dict[str, Endpoint] = {}
    """Your own OpenAI-compatible servers, by name."""
    format: Annotated[Literal["terminal", "json", "markdown", "sarif"], AnyCase] = "terminal"
    no_cache: bool = False
    cache_dir: Path | None = None
    relay: Path | None = None


class Settings(Preferences):
    """All of it, with what only a flag or a variable may set."""

    base: str | None = None
    head: str | None = None
    staged: bool = False
    diff: str | None = None
    pr: str | None = None
    post: bool | None = None
    """None posts under GitHub Actions only."""
    status: bool = False
    # A count in the pattern would take 10 ms to compile, for all of Unicode's letters.
    comment_key: str = Field("default", pattern=r"^[\w.-]+$", max_length=40)
    config: Path | None = None
    evidence: Names = ()
    events: Path | None = None
    webhook: str | None = None
    webhook_events: EventChoices = ("started", "finished")
