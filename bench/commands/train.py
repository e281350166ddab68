"""Times the whole train command, in turn with another build and with a baseline if those are given."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from measure import COGDIAG, Run, measure, print_row
from schools import SHAPES, simulate_words


def baseline_seconds(program: str, folder: Path, out: Path) -> float:
    """Returns the time that the baseline prints first, which leaves out its start-up and reading."""
    finished = subprocess.run([program, "train", folder, "--out", out], capture_output=True, text=True, check=True)
    return float(finished.stdout.split()[0])


def median_runs(commands: list[list[object]], count: int, out: Path) -> list[Run]:
    """Runs the commands in turn, so that a change in the machine's speed falls on all alike."""
    runs: list[list[Run]] = [[] for _ in commands]
    for _ in range(count):
        for command, own in zip(commands, runs, strict=True):
            own.append(measure([*command, "--out", out]))
            out.unlink(missing_ok=True)
    return [sorted(own, key=lambda run: run.seconds)[count // 2] for own in runs]


def folder_of(data: str, scratch: Path) -> Path:
    if data not in SHAPES:
        return Path(data)
    if error := measure([COGDIAG, *simulate_words(data, scratch / data)]).error:
        raise SystemExit(error)
    return scratch / data


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", default=["dense"], help="dataset folders, or shapes of bench/shapes.csv")
    parser.add_argument("--model", action="append", help="repeatable; default: simplecd")
    parser.add_argument("--runs", type=int, default=3, help="the median is shown")
    parser.add_argument("--beside", metavar="PROGRAM", help="another build, which trains the first model")
    parser.add_argument("--baseline", metavar="PROGRAM", help="has the same train command, and prints its seconds")
    parser.add_argument("--processor", action="store_true", help="show processor time, which a busy machine moves less")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    models = args.model or ["simplecd"]
    columns = {model: [COGDIAG, "train", "--model", model] for model in models}
    if args.beside:
        columns[args.beside] = [args.beside, "train", "--model", models[0]]
    print_row("Data", *columns, *(["Baseline", f"Baseline / {models[0]}"] if args.baseline else []), header=True)

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for data in args.data:
            folder = folder_of(data, scratch)
            medians = median_runs([[*words, folder] for words in columns.values()], args.runs, scratch / "model")
            cells = [run.describe(args.processor) for run in medians]
            if args.baseline:
                seconds = baseline_seconds(args.baseline, folder, scratch / "baseline")
                cells += [f"{seconds:.1f} s", f"{seconds / medians[0].seconds:.1f}"]
            print_row(folder.name, *cells)


if __name__ == "__main__":
    main()
