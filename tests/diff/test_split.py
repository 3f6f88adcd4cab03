import random
from statistics import median

from council_gate.diff.split import size, split, split_again
from council_gate.domain.change import FileChange, Hunk


def file(path, *hunks):
    made = [
        Hunk(old_start=100 * n + 1, new_start=200 * n + 1, lines=h) for n, h in enumerate(hunks)
    ]
    return FileChange(path=path, hunks=made)


def random_file(rng, number):
    def line():
        return rng.choice("+- ") + "x" * rng.choice([0, 5, 40, 40, 40, 3000])

    hunks = [[line() for _ in range(rng.randint(1, 20))] for _ in range(rng.randint(0, 3))]
    return file(f"d{rng.randint(0, 3)}/" * rng.randint(0, 2) + f"f{number}.py", *hunks)


def content(files):
    lines = {}
    for each in files:
        lines.setdefault((each.path,), "")
        for line in (line for hunk in each.hunks for line in hunk.numbered()):
            key = (each.path, line.mark, line.old, line.new)
            lines[key] = lines.get(key, "") + line.text
    return lines


def test_every_line_lands_in_one_part_with_its_numbers():
    for seed in range(150):
        rng = random.Random(seed)
        files = [random_file(rng, n) for n in range(rng.randint(1, 15))]
        budget = rng.choice([500, 2000, 20_000])
        parts = split(files, budget)
        assert content(each for part in parts for each in part) == content(files)
        assert all(size(part) <= budget for part in parts)


MANY = [file(f"pkg{n % 7}/m{n}.py", ["+" + "x" * 300]) for n in range(200)]


def test_a_new_file_disturbs_its_own_part_and_at_most_those_beside_it():
    before = set(split(MANY, 5000))
    new = (file(f"pkg{n % 9}/new{n}.py", ["+" + "x" * 900]) for n in range(40))
    disturbed = [len(before - set(split([*MANY, one], 5000))) for one in new]
    assert (median(disturbed), max(disturbed) <= 3) == (1, True)


def test_parts_are_mostly_full():
    rng = random.Random(0)
    folders = (f"d{rng.randint(0, 9)}/" * rng.randint(0, 3) for _ in range(300))
    files = [file(f"{d}m{n}.py", ["+" + "x" * rng.randint(1, 900)]) for n, d in enumerate(folders)]
    assert size(files) / len(split(files, 5000)) > 0.7 * 5000


def test_a_test_stays_with_its_subject():
    paths = [path for n in range(50) for path in (f"app/m{n}.py", f"tests/test_m{n}.py")]
    for part in split([file(path, ["+" + "x" * 200]) for path in paths], 3000):
        assert sum(each.path.startswith("app") for each in part) * 2 == len(part)


def test_splitting_again_comes_to_an_end():
    parts, rounds = [(file("a.py", ["+" + "x" * 5000]),)], 0
    while parts:
        parts, rounds = [p for part in parts for p in split_again(part) or ()], rounds + 1
        assert rounds < 20
