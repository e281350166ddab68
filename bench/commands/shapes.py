"""Times every command once, on simulated schools of very different shapes. It prints Markdown."""

import argparse
import contextlib
import itertools
import secrets
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from measure import COGDIAG, Run, measure, print_row
from schools import SHAPES, read_rows, simulate_words, untag_a_tenth, write_pairs

DEFAULT_MODEL = "simplecd"
# The sampler's time grows with its sweeps, and a whole run takes many minutes on the larger shapes.
OTHER_MODELS = ["ncdm", "kancd", "mirt", "sigam", "fuzzycdf-sigam sweeps=100", "dina", "dino", "gdina", "factors"]
USUAL_SHAPES = [shape for shape in SHAPES if shape != "ten-million"]
SHAPES_OF_OTHER_MODELS = ["class", "dense"]
PAIRS = 10_000
LIMIT_SECONDS = 120

# A cell of a table has a run for each build, and a column has a cell for each command.
Cell = list[Run]
Column = dict[str, Cell]


@dataclass
class Builds:
    """The programs that are timed. Each has a folder of its own, for the files that it writes."""

    folders: dict[Path, Path]

    def run(self, *words: object, until: str | None = None) -> Cell:
        return [measure([program, *words], folder, until, LIMIT_SECONDS) for program, folder in self.folders.items()]

    def first(self) -> "Builds":
        return Builds(dict(itertools.islice(self.folders.items(), 1)))


@contextlib.contextmanager
def in_empty_folders(programs: Sequence[Path]) -> Iterator[Builds]:
    with contextlib.ExitStack() as stack:
        yield Builds({program: Path(stack.enter_context(tempfile.TemporaryDirectory())) for program in programs})


@contextlib.contextmanager
def empty_schema(database: str) -> Iterator[str]:
    """Gives the URL of a store that does not exist yet, and drops it afterwards."""
    schema = f"bench_{secrets.token_hex(8)}"
    try:
        yield f"{database}{'&' if '?' in database else '?'}search_path={schema}"
    finally:
        drop = f"DROP SCHEMA IF EXISTS {schema} CASCADE"
        subprocess.run(["psql", database, "--command", drop], capture_output=True, check=True)


def without_data(builds: Builds) -> Column:
    return {
        "--version": builds.run("--version"),
        "completion": builds.run("completion", "bash"),
        "settings": builds.run("settings", DEFAULT_MODEL),
        "plugin list": builds.run("plugin", "list"),
        "plugin new": builds.run("plugin", "new", "own", "--lang=go"),
        "plugin check": builds.run("plugin", "check", COGDIAG.with_name(f"cogdiag-plugin-{DEFAULT_MODEL}")),
    }


def without_model(builds: Builds, school: Path) -> Column:
    untagged = untag_a_tenth(school, school.with_name("untagged"))
    return {
        "import": builds.run("import", school, "--out=imported"),
        "embed": builds.run("embed", school),
        "suggest-tags, a tenth": builds.run("suggest-tags", untagged),
        "audit": builds.run("audit", school),
        **with_store(builds, school, "store", "restored"),
    }


def with_store(builds: Builds, school: Path, store: str, restored: str) -> Column:
    serve = ["serve", "--addr=127.0.0.1:0", "--store", store, f"--dataset=school={school}"]
    backup = f"backup-{secrets.token_hex(4)}"
    return {
        "serve --dataset, until it listens": builds.run(*serve, until="listening"),
        "backup": builds.run("backup", backup, "--store", store),
        "restore": builds.run("restore", backup, "--store", restored),
    }


def with_database(builds: Builds, school: Path, database: str) -> Column:
    with empty_schema(database) as store, empty_schema(database) as restored:
        column = with_store(builds.first(), school, store, restored)
    return {f"{command}, on PostgreSQL": cell for command, cell in column.items()}


def with_model(builds: Builds, school: Path, model: str) -> Column:
    name, *settings = model.split()
    choice = ["--model", name, *(f"--set={setting}" for setting in settings)]
    file = f"{name}.model"
    column = {"train": builds.run("train", school, *choice, "--out", file)}
    if column["train"][0].error:
        return column
    if model == DEFAULT_MODEL:  # For any other, this would time the same training and the same baselines again.
        column["evaluate, one run"] = builds.run("evaluate", school, *choice, "--scenario=student", "--seeds=1")

    answers = read_rows(school / "responses.csv", PAIRS)
    pairs = write_pairs(school.with_name("pairs.csv"), answers)
    student, exercise = f"--student={answers[0]['student']}", f"--exercise={answers[0]['exercise']}"
    return column | {
        "inspect": builds.run("inspect", file),
        "diagnose all, CSV": builds.run("diagnose", file, school, "--format=csv"),
        "diagnose 3 new": builds.run("diagnose", file, school / "new"),
        f"predict {PAIRS:,}": builds.run("predict", file, school, "--pairs", pairs),
        "trend": builds.run("trend", file, school, student),
        "report, one class": builds.run("report", file, school, "--group=Class 1", "--out=class.html"),
        "explain": builds.run("explain", file, school, student, exercise),
        "prevalence": builds.run("prevalence", file, school),
    }


def print_table(title: str, columns: Mapping[str, Column], processor: bool) -> None:
    print(f"\n## {title}\n")
    print_row("Command", *columns, header=True)
    for command in dict.fromkeys(itertools.chain(*columns.values())):
        cells = [column.get(command, []) for column in columns.values()]
        print_row(command, *(" / ".join(run.describe(processor) for run in cell) for cell in cells))

    runs = [cell[0] for column in columns.values() for cell in column.values()]
    refusals = [run.error.removeprefix("cogdiag: ").partition(";")[0] for run in runs if run.error and not run.stopped]
    if refusals:
        print("\nRefusals:\n", *(f"- {refusal}" for refusal in dict.fromkeys(refusals)), sep="\n", flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", action="append", choices=SHAPES, help="repeatable; default: all but the largest")
    parser.add_argument(
        "--model",
        action="append",
        help="'NAME KEY=VALUE...', repeatable, to time on each shape; "
        f"default: {DEFAULT_MODEL}, and the other bundled models on {' and '.join(SHAPES_OF_OTHER_MODELS)}",
    )
    parser.add_argument("--beside", type=Path, metavar="PROGRAM", help="another build, timed in turn on the same files")
    parser.add_argument("--postgres", metavar="URL", help="a database in which to time the store's commands too")
    parser.add_argument("--processor", action="store_true", help="show processor time, which a busy machine moves less")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    programs = [COGDIAG, args.beside.resolve()] if args.beside else [COGDIAG]
    first_model, *further_models = args.model or [DEFAULT_MODEL, *OTHER_MODELS]
    print("# Time and memory of every command\n")
    print("Each figure is one run of a command, on a simulated school whose students learn and repeat exercises.")
    print("[Speed](../docs/speed.md#every-command-and-route) has the shapes and the method.")
    if args.beside:
        print(f"After each slash is the figure of {args.beside}.")

    modelled, unmodelled, further = {}, {}, {}
    for shape in args.shape or USUAL_SHAPES:
        with tempfile.TemporaryDirectory() as scratch, in_empty_folders(programs) as builds:
            school = Path(scratch, "school")
            unmodelled[shape] = {"simulate": builds.first().run(*simulate_words(shape, school))}
            unmodelled[shape] |= without_model(builds, school)
            if args.postgres:
                unmodelled[shape] |= with_database(builds, school, args.postgres)
            modelled[shape] = with_model(builds, school, first_model)
            if further_models and (args.model or shape in SHAPES_OF_OTHER_MODELS):
                further[shape] = {model: with_model(builds, school, model) for model in further_models}

    print_table(f"With {first_model}", modelled, args.processor)
    for shape, columns in further.items():
        print_table(f"With other models, on the shape {shape}", columns, args.processor)
    print_table("Commands that need no model", unmodelled, args.processor)
    with in_empty_folders(programs) as builds:
        print_table("Commands that need no data", {"": without_data(builds)}, args.processor)


if __name__ == "__main__":
    main()
