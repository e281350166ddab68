"""Measures how often fuzzycdf-sigam's 90% intervals hold the true expected score of students from a logistic model."""

import argparse
import csv
import io
import random
import shutil
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

from common import MODEL, Cogdiag, Row, read_rows, write_rows

TRAINED, DIAGNOSED = 500, 300
# Each bank has its exercises, its concepts, and the numbers of answers to try. Training has the second of those.
BANKS = {"test": (30, 4, (5, 30)), "bank": (240, 8, (5, 80, 240))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", default="bin/cogdiag")
    args = parser.parse_args()
    print("| Exercises | Answers | Covered | Mean width |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        cogdiag, shuffler = Cogdiag(args.bin, Path(scratch)), random.Random(0)
        for name, (exercises, concepts, lengths) in BANKS.items():
            whole = Path(scratch, name)
            sizes = ["--students", TRAINED + DIAGNOSED, "--exercises", exercises, "--concepts", concepts]
            cogdiag.run("simulate", whole, *sizes, "--answers", exercises, "--new-students", 0)
            truth = {(row["student"], row["concept"]): row for row in read_rows(whole / "truth.csv")}
            by_student: dict[str, list[Row]] = defaultdict(list)
            for row in read_rows(whole / "responses.csv"):
                by_student[row["student"]].append(row)
            histories = [shuffler.sample(rows, len(rows)) for rows in by_student.values()]

            cogdiag.train(folder_of(whole, histories[:TRAINED], lengths[1]), MODEL)
            for length in lengths:
                newcomers = folder_of(whole, histories[TRAINED:], length)
                text = cogdiag.run("diagnose", cogdiag.model, newcomers, "--format=csv")
                covered, widths = [], []
                for row in csv.DictReader(io.StringIO(text)):
                    low, high = float(row["low"]), float(row["high"])
                    covered.append(low <= float(truth[row["student"], row["concept"]]["expected_score"]) <= high)
                    widths.append(high - low)
                print(f"| {exercises} | {length} | {statistics.fmean(covered):.1%} | {statistics.fmean(widths):.2f} |")


def folder_of(whole: Path, histories: list[list[Row]], length: int) -> Path:
    """Returns a folder with the bank of whole, and the first answers of each history."""
    folder = Path(tempfile.mkdtemp(dir=whole.parent))
    for name in ("exercises.csv", "concepts.csv"):
        shutil.copy(whole / name, folder)
    write_rows(folder / "responses.csv", list(histories[0][0]), (row for rows in histories for row in rows[:length]))
    return folder


if __name__ == "__main__":
    main()
