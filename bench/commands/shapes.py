"""Times every command once, for each model, on simulated schools of very different shapes. It prints Markdown."""

import argparse
import csv
import itertools
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from measure import COGDIAG, Run, cogdiag, print_row

with (Path(__file__).parents[1] / "shapes.csv").open() as table:
    SHAPES = {row.pop("shape"): row for row in csv.DictReader(table)}
# The sampler's time grows with its sweeps, and a whole run takes many minutes on the larger shapes.
MODELS = ["simplecd", "ncdm", "kancd", "mirt", "sigam", "fuzzycdf-sigam sweeps=100", "dina", "dino", "factors"]
PAIRS, TRAIN_SECONDS = 10_000, 60

Runs = dict[str, Run]


def first_rows(path: Path, count: int) -> list[dict[str, str]]:
    with path.open() as file:
        return list(itertools.islice(csv.DictReader(file), count))


def write_rows(path: Path, columns: list[str], rows: list[dict[str, str]]) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def untag_a_tenth(school: Path, copy: Path) -> Path:
    shutil.copytree(school, copy, ignore=shutil.ignore_patterns("new", "truth.csv"))
    with (school / "exercises.csv").open() as file:
        exercises = list(csv.DictReader(file))
    for exercise in exercises[::10]:
        exercise["concepts"] = ""
    write_rows(copy / "exercises.csv", list(exercises[0]), exercises)
    return copy


def without_data() -> Runs:
    return {
        "--version": cogdiag("--version"),
        "completion": cogdiag("completion", "bash"),
        "settings": cogdiag("settings", "simplecd"),
        "plugin list": cogdiag("plugin", "list"),
        "plugin new": cogdiag("plugin", "new", "own", "--lang=go"),
        "plugin check, simplecd": cogdiag("plugin", "check", COGDIAG.with_name("cogdiag-plugin-simplecd")),
    }


def without_model(school: Path, sizes: Mapping[str, str]) -> Runs:
    store, backup = school.with_name("store"), school.with_name("backup")
    serve = ["serve", "--addr=127.0.0.1:0", "--store", store, f"--dataset=school={school}"]
    return {
        "simulate": cogdiag("simulate", school, "--school", *(f"--{name}={size}" for name, size in sizes.items())),
        "import": cogdiag("import", school, "--out", school.with_name("imported")),
        "embed": cogdiag("embed", school),
        "suggest-tags, a tenth": cogdiag("suggest-tags", untag_a_tenth(school, school.with_name("untagged"))),
        "serve --dataset, until it listens": cogdiag(*serve, until="listening"),
        "backup": cogdiag("backup", backup, "--store", store),
        "restore": cogdiag("restore", backup, "--store", school.with_name("restored")),
    }


def with_model(school: Path, model: str) -> Runs:
    name, *settings = model.split()
    choice = ["--model", name, *(f"--set={setting}" for setting in settings)]
    file, answers = school.with_name("model"), first_rows(school / "responses.csv", PAIRS)
    trained = cogdiag("train", school, *choice, "--out", file, limit=TRAIN_SECONDS)
    if trained.error:
        return {"train": trained}
    pairs = write_rows(school.with_name("pairs.csv"), ["student", "exercise"], answers)
    student = f"--student={answers[0]['student']}"
    return {
        "train": trained,
        "evaluate, one run": cogdiag("evaluate", school, *choice, "--scenario=student", "--seeds=1"),
        "inspect": cogdiag("inspect", file),
        "diagnose all, CSV": cogdiag("diagnose", file, school, "--format=csv"),
        "diagnose 3 new": cogdiag("diagnose", file, school / "new"),
        f"predict {PAIRS:,}": cogdiag("predict", file, school, "--pairs", pairs),
        "trend": cogdiag("trend", file, school, student),
        "explain": cogdiag("explain", file, school, student, f"--exercise={answers[0]['exercise']}"),
        "report, one class": cogdiag(
            "report", file, school, "--group=Class 1", "--out", school.with_name("class.html")
        ),
    }


def print_table(title: str, columns: Mapping[str, Runs]) -> None:
    print(f"\n## {title}\n")
    print_row("Command", *columns, header=True)
    for command in dict.fromkeys(itertools.chain(*columns.values())):
        print_row(command, *(runs.get(command, "") for runs in columns.values()))
    refused = (run for runs in columns.values() for run in runs.values() if run.error and not run.stopped)
    if reasons := dict.fromkeys(run.error.partition(";")[0] for run in refused):
        print("\nRefusals:\n", *(f"- {reason.removeprefix('cogdiag: ')}" for reason in reasons), sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", action="append", choices=SHAPES, help="repeatable; default: all but the largest")
    parser.add_argument(
        "--model", action="append", help="'NAME KEY=VALUE...', repeatable; default: all that are bundled"
    )
    args = parser.parse_args()

    print("# Time and memory of every command\n\n[Speed](../docs/speed.md#every-command-and-route) has the method.")
    by_shape = {}
    for shape in args.shape or list(SHAPES)[:-1]:
        with tempfile.TemporaryDirectory() as scratch:
            school = Path(scratch, "school")
            by_shape[shape] = without_model(school, SHAPES[shape])
            print_table(f"Shape {shape}", {model: with_model(school, model) for model in args.model or MODELS})
    print_table("Commands that need no model", by_shape)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        print_table("Commands that need no data", {"": without_data()})


if __name__ == "__main__":
    main()
