"""Times train, diagnose and predict for each model, on simulated data of very different shapes."""

import argparse
import csv
import itertools
import tempfile
from pathlib import Path

from measure import cogdiag, print_row, simulate

# Students, exercises, concepts, and answers a student.
with (Path(__file__).parents[1] / "shapes.csv").open() as table:
    SHAPES = {name: tuple(map(int, sizes)) for name, *sizes in list(csv.reader(table))[1:]}
PAIRS = 10_000


def write_pairs(folder: Path) -> Path:
    with (folder / "responses.csv").open() as responses:
        lines = [",".join(line.split(",")[:2]) + "\n" for line in itertools.islice(responses, PAIRS + 1)]
    path = folder.with_suffix(".pairs.csv")
    path.write_text("".join(lines))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", action="append", choices=SHAPES, help="repeatable; default: all but the two largest")
    parser.add_argument("--model", action="append", help="repeatable; default: simplecd")
    args = parser.parse_args()

    print_row("Shape", "Model", "train", "diagnose all", "diagnose 3 new", f"predict {PAIRS:,}", header=True)
    for shape in args.shape or list(SHAPES)[:-2]:
        with tempfile.TemporaryDirectory() as scratch:
            folder, file = simulate(Path(scratch, shape), *SHAPES[shape]), Path(scratch, "model")
            pairs = write_pairs(folder)
            for model in args.model or ["simplecd"]:
                trained = cogdiag("train", folder, "--model", model, "--out", file)
                commands = [
                    ["diagnose", file, folder, "--format=csv"],
                    ["diagnose", file, folder / "new"],
                    ["predict", file, folder, "--pairs", pairs],
                ]
                print_row(shape, model, trained, *("" if trained.error else cogdiag(*words) for words in commands))


if __name__ == "__main__":
    main()
