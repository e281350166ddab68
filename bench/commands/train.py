"""Times the whole train command on dataset folders, in turn with a baseline if one is given."""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

from measure import cogdiag, print_row, simulate


def baseline_seconds(program: str, folder: Path, out: Path) -> float:
    """The time that the baseline prints first, which leaves out its start-up and reading."""
    command = [program, "train", str(folder), "--out", str(out)]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return float(re.split(r"\s", printed)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*", help="default: 200,000 simulated responses")
    parser.add_argument("--baseline", help="a program with the same train command, which prints its seconds")
    parser.add_argument("--model", action="append", help="repeatable; default: simplecd")
    parser.add_argument("--runs", type=int, default=3, help="the median is shown")
    args = parser.parse_args()
    models = args.model or ["simplecd"]

    with tempfile.TemporaryDirectory() as scratch:
        folders = args.folders or [simulate(Path(scratch, "simulated"), 1500, 950, 57, 135)]
        print_row("Data", *models, *(["Baseline", f"Baseline / {models[0]}"] if args.baseline else []), header=True)
        for folder in folders:
            medians = []
            for model in models:
                out = Path(scratch, "model")
                runs = [cogdiag("train", folder, "--model", model, "--out", out) for _ in range(args.runs)]
                medians.append(sorted(runs, key=lambda run: run.seconds)[args.runs // 2])
            peer = []
            if args.baseline:
                seconds = baseline_seconds(args.baseline, folder, Path(scratch, "baseline"))
                peer = [f"{seconds:.1f} s", f"{seconds / medians[0].seconds:.1f}"]
            print_row(folder.name, *medians, *peer)


if __name__ == "__main__":
    main()
