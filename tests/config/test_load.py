import random

import pytest

from council_gate.config.load import Layers
from council_gate.config.policy_file import read_policy_file
from council_gate.domain.errors import GateError

TEXT = "# café\ntier: high\nconfidence-threshold: 0.7\nignore: ['*.gen.py']\n"


def resolve(flags, env, repository=None):
    return Layers(flags, env).settings(repository)


def policy(text):
    return read_policy_file("gate.yml", text if isinstance(text, bytes) else text.encode())


def test_flags_beat_variables_beat_the_repository_beats_the_user(tmp_path):
    (tmp_path / "council-gate").mkdir()
    user = "rubric: user\nchair: user\nrounds: 1\ntimeout: 1\n"
    (tmp_path / "council-gate/config.yml").write_text(user)
    env = {
        "XDG_CONFIG_HOME": str(tmp_path),
        "COUNCIL_GATE_ROUNDS": "3",
        "COUNCIL_GATE_TIMEOUT": "3",
    }
    repository = policy("rubric: repo\nrounds: 2\ntimeout: 2\n")
    found = resolve({"timeout": "4", "rubric": None}, env | {"COUNCIL_GATE_RUBRIC": ""}, repository)
    assert (found.chair, found.rubric, found.rounds, found.timeout) == ("user", "repo", 3, 4)


@pytest.mark.parametrize(
    "data",
    [
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("tier: high", "Tier: HIGH").replace("e-t", "e_t").encode(),
        f"---\n{TEXT}chair:\n".encode(),
    ],
)
def test_a_file_as_people_save_it(data):
    assert policy(data) == policy(TEXT)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("membres: [a]", "gate.yml: membres: unknown key. Did you mean 'members'?"),
        ("depth: ful", "gate.yml: depth: 'ful' is not allowed. Did you mean 'full'?"),
        (
            "confidence-threshold: 60",
            "confidence-threshold: Input should be less than or equal to 1",
        ),
        ("timeout: .nan", "timeout"),
        ("tier: high\nTier: quick", "gate.yml:2: not valid YAML: 'tier' is given twice"),
        ("ignore: [*.py]", "Quote a value"),
        ("- tier", "key: value"),
        ("x: !!python/object/apply:os.system [id]", "not valid YAML"),
        (TEXT.encode("latin-1"), "Save it as UTF-8"),
        ("endpoints: {x: {base-url: 'http://example.com'}}", "a repository may not set this"),
        ("relay: replies", "a repository may not set this"),
        ("cache-dir: answers", "a repository may not set this"),
        ("webhook: https://example.com", "a repository may not set this"),
        ("members: ['claude-code:default']", "a repository may seat only"),
        ("members: ['openai:a|local:b']", "a repository may seat only"),
        ("chair: relay:me", "a repository may seat only"),
    ],
)
def test_a_mistake_is_named(text, said):
    with pytest.raises(GateError) as error:
        policy(text)
    assert said in str(error.value)


def test_two_sources_are_refused():
    for flags in (
        {"diff": "x", "base": "main"},
        {"staged": True, "head": "x"},
        {"pr": "1", "diff": "x"},
    ):
        with pytest.raises(GateError, match="Choose one source"):
            resolve(flags, {})
    assert resolve({"diff": "x"}, {"COUNCIL_GATE_BASE": "main"}).base is None


def test_a_relative_config_home_is_not_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "council-gate").mkdir()
    (tmp_path / "council-gate/config.yml").write_text("tier: quick\n")
    assert resolve({}, {"XDG_CONFIG_HOME": "."}).tier == "balanced"


def test_mangled_files_give_a_policy_or_a_clear_error():
    rng, refused = random.Random(1), 0
    pieces = [
        "tier",
        "members",
        "overrides",
        ": ",
        "\n",
        "- ",
        "[",
        "]",
        "{",
        "}",
        "&a ",
        "*a",
        "? ",
    ]
    pieces += [
        "1",
        "2027-13-45",
        "!!set ",
        "!!binary ",
        "!!int ",
        "<<",
        "\t",
        "\0",
        "'",
        "personas",
    ]
    for _ in range(1500):
        try:
            policy("".join(rng.choices(pieces, k=rng.randint(1, 8))))
        except GateError as error:
            assert "gate.yml" in str(error)
            refused += 1
    assert 0 < refused < 1500


@pytest.mark.parametrize("flag", ["pr", "head", "base", "diff", "config", "members"])
@pytest.mark.parametrize("value", ["", " "])
def test_an_empty_flag_is_an_error(flag, value):
    with pytest.raises(GateError, match=f"--{flag} is empty"):
        resolve({flag: value}, {})
