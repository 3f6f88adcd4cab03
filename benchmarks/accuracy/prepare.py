"""Write the lists for `council-gate backtest --changes`: `python prepare.py CLONES OUT`."""

import csv
import sys
from pathlib import Path

import yaml

HERE = Path(__file__).resolve().parent


def write_list(file: Path, changes: list[dict[str, str]]) -> None:
    file.write_text(yaml.safe_dump({"version": 1, "changes": changes}, sort_keys=False), "utf-8")


def main(clones: Path, out: Path) -> None:
    real = [
        {
            "label": row["label"],
            "repository": str(clones / row["repository"]),
            "commit": row["commit"],
        }
        for row in csv.DictReader((HERE / "corpus.csv").read_text("utf-8").splitlines())
    ]
    write_list(out / "corpus.yml", real)
    # Apart, so that the written changes stay out of the figures for real ones.
    for half, injections in yaml.safe_load((HERE / "injections.yml").read_bytes()).items():
        written = [
            {"label": "buggy", **entry, "patch": str(HERE / "injections" / entry["patch"])}
            for entry in injections
        ]
        write_list(out / f"{half}-injections.yml", written)


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
