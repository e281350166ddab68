"""Simulated schools of very different shapes, and the further files that commands need beside them."""

import csv
import itertools
import shutil
from pathlib import Path

Rows = list[dict[str, str]]


def read_rows(path: Path, count: int | None = None) -> Rows:
    """Returns the first `count` rows of a CSV file, or all."""
    with path.open(newline="", encoding="utf-8") as file:
        return list(itertools.islice(csv.DictReader(file), count))


def write_rows(path: Path, rows: Rows) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_pairs(path: Path, answers: Rows) -> Path:
    """Writes the file by which `predict` is asked about some answers."""
    return write_rows(path, [{"student": row["student"], "exercise": row["exercise"]} for row in answers])


SHAPES = {row.pop("shape"): row for row in read_rows(Path(__file__).parents[1] / "shapes.csv")}


def simulate_words(shape: str, folder: Path) -> list[object]:
    """Returns the command for a school with classes and dates, whose students learn and repeat exercises."""
    sizes = [f"--{name}={size}" for name, size in SHAPES[shape].items()]
    return ["simulate", folder, "--school", "--learning", *sizes]


def untag_a_tenth(school: Path, copy: Path) -> Path:
    shutil.copytree(school, copy, ignore=shutil.ignore_patterns("new", "truth*.csv"))
    exercises = read_rows(school / "exercises.csv")
    for exercise in exercises[::10]:
        exercise["concepts"] = ""
    write_rows(copy / "exercises.csv", exercises)
    return copy
