"""Fits fuzzycdf-sigam to a dataset folder with several seeds, and checks that they agree on what they call determined.

Each interval that one fit calls determined is compared with every other fit's interval, and with its estimate.
"""

import argparse
import itertools
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from common import MODEL, Cogdiag, read_rows


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    determined: float


# A quantity is named by its table, its exercise if the table belongs to one, and its row.
Estimates = dict[tuple[str, str, str], Estimate]


def fit(cogdiag: Cogdiag, folder: Path, seed: int) -> Estimates:
    cogdiag.train(folder, MODEL, seed=seed)
    reports = {"": cogdiag.report()}
    for row in read_rows(folder / "exercises.csv"):
        reports[row["exercise"]] = cogdiag.report("--exercise", row["exercise"])
    return {
        (table["name"], exercise, row["label"]): Estimate(*row["values"])
        for exercise, report in reports.items()
        for table in report["tables"]
        if "determined" in table["columns"]
        for row in table["rows"]
        # The worth of all the concepts together is 1 by definition.
        if row["values"][1] < row["values"][2]
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--bin", default="bin/cogdiag")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        fits = [fit(Cogdiag(args.bin, Path(scratch)), args.data, seed) for seed in args.seeds]

    print("| Table | Rows | Determined, by seed |\n|---|---|---|")
    for table, rows in Counter(name[0] for name in fits[0]).items():
        counts = [sum(bool(e.determined) for name, e in estimates.items() if name[0] == table) for estimates in fits]
        print(f"| `{table}` | {rows} | {', '.join(map(str, counts))} |")
    pairs = [
        (ours, other[name])
        for one, other in itertools.permutations(fits, 2)
        for name, ours in one.items()
        if ours.determined
    ]
    overlap = sum(ours.low <= theirs.high and theirs.low <= ours.high for ours, theirs in pairs)
    inside = sum(ours.low <= theirs.value <= ours.high for ours, theirs in pairs)
    print(f"\nOf {len(pairs)} comparisons, the intervals overlap in {overlap}, and the estimate is inside in {inside}.")


if __name__ == "__main__":
    main()
