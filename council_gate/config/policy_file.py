"""A repository's config, which may not reach beyond review policy and hosted members."""

from council_gate.config.documents import read_mapping
from council_gate.config.settings import RepoConfig, Settings
from council_gate.config.validation import spelled, validated
from council_gate.diff.patterns import matcher
from council_gate.domain.errors import GateError
from council_gate.domain.members import HOSTED, parse_member


def read_policy_file(name: str, data: bytes) -> RepoConfig:
    values = read_mapping(name, data)
    reserved = {
        spelled(key) for key in Settings.model_fields.keys() - RepoConfig.model_fields.keys()
    }
    for key in sorted(values.keys() & reserved):
        raise GateError(f"{name}: {key}: a repository may not set this. Give it as a flag.")
    policy = validated(RepoConfig, values, name)
    _check_patterns(name, policy)
    for text in filter(None, (*policy.members, policy.chair)):
        try:
            links = parse_member(text).links
        except GateError as error:
            raise GateError(f"{name}: members: {error}") from None
        for link in (link for link in links if link.provider not in HOSTED):
            raise GateError(
                f"{name}: members: a repository may seat only {', '.join(sorted(HOSTED))}. "
                f"Name {link} with --members or in your own config."
            )
    return policy


def _check_patterns(name: str, config: RepoConfig) -> None:
    """Here, a wrong one is found before it is merged, and not by the first change that needs it."""
    lists = [config.ignore, config.allow_secrets, *config.tiers.values()]
    lists += [rule.paths for rule in config.rules]
    if "guidelines" in config.model_fields_set:
        lists.append(config.guidelines)
    try:
        matcher([pattern for patterns in lists for pattern in patterns])
    except GateError as error:
        raise GateError(f"{name}: {error}") from None
