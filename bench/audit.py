"""Plants faults in a bank, and measures how many `cogdiag audit` finds and how many sound exercises it names.

    python3 bench/audit.py [DIR...] [--answers 30,100,300,1000,all] [--runs 5] [--no-text]

With no DIR it uses simulated banks. Students are dropped until the planted exercises have that many answers.
"""

import argparse
import csv
import io
import math
import random
import subprocess
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

KINDS = ["reversed_key", "uninformative", "mistagged", "biased"]
# A biased exercise has its odds of a right answer divided by e for the second of two random halves of the students.
BIAS_LOGITS = 1.0


@dataclass
class Bank:
    """First attempts by exercise and student, and the rows of exercises.csv."""

    scores: dict[str, dict[str, float]]
    exercises: dict[str, dict[str, str]]
    concepts: str


def read_bank(folder: Path) -> Bank:
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    with (folder / "responses.csv").open() as file:
        for row in csv.DictReader(file):
            scores[row["exercise"]].setdefault(row["student"], float(row["score"]))
    with (folder / "exercises.csv").open() as file:
        exercises = {row["exercise"]: row for row in csv.DictReader(file)}
    concepts = folder / "concepts.csv"
    return Bank(scores, exercises, concepts.read_text() if concepts.exists() else "concept,name\n")


def pick_students(bank: Bank, answers: int, chance: random.Random) -> set[str]:
    """Returns a share of the students, such that the most answered tenth of the exercises keeps that many answers."""
    students = sorted({student for scores in bank.scores.values() for student in scores})
    sizes = sorted((len(scores) for scores in bank.scores.values()), reverse=True)
    share = min(1.0, answers / sizes[len(sizes) // 10])
    return set(chance.sample(students, round(share * len(students))))


def make_harder(scores: dict[str, float], students: set[str], levels: dict[str, float], chance: random.Random) -> None:
    """Turns right answers wrong, as often as lowers the log-odds by BIAS_LOGITS in each fifth of the students."""
    ranked = sorted(scores, key=lambda student: levels[student])
    for fifth in range(5):
        band = ranked[fifth * len(ranked) // 5 : (fifth + 1) * len(ranked) // 5]
        right = sum(scores[student] for student in band) / max(1, len(band))
        kept = 1 / (right + (1 - right) * math.exp(BIAS_LOGITS))
        for student in band:
            if student in students and chance.random() > kept:
                scores[student] = 0


def plant(bank: Bank, students: set[str], second: set[str], chance: random.Random) -> tuple[Bank, dict[str, str]]:
    """Returns the bank of these students with faults in a fifth of its most answered exercises, and the faults."""
    scores = {e: {s: score for s, score in own.items() if s in students} for e, own in bank.scores.items()}
    exercises = {e: dict(row) for e, row in bank.exercises.items()}
    levels: dict[str, float] = defaultdict(float)
    for own in scores.values():
        mean = sum(own.values()) / max(1, len(own))
        for student, score in own.items():
            levels[student] += score - mean
    concepts = sorted({concept for row in exercises.values() for concept in row["concepts"].split("|") if concept})
    ranked = sorted(scores, key=lambda exercise: -len(scores[exercise]))
    least = len(scores[ranked[len(ranked) // 10]])
    eligible = [exercise for exercise in ranked if len(scores[exercise]) >= least]
    faults = {}
    for i, exercise in enumerate(chance.sample(eligible, len(KINDS) * max(1, len(eligible) // 20))):
        faults[exercise] = kind = KINDS[i % len(KINDS)]
        own = scores[exercise]
        if kind == "reversed_key":
            scores[exercise] = {student: 1 - score for student, score in own.items()}
        elif kind == "uninformative":
            scores[exercise] = {student: float(chance.random() < 0.5) for student in own}
        elif kind == "biased":
            make_harder(own, second, levels, chance)
        else:
            tags = exercises[exercise]["concepts"].split("|")
            tags[chance.randrange(len(tags))] = chance.choice([concept for concept in concepts if concept not in tags])
            exercises[exercise]["concepts"] = "|".join(tags)
    return Bank(scores, exercises, bank.concepts), faults


def write_bank(bank: Bank, students: set[str], second: set[str], folder: Path, with_text: bool) -> None:
    def write(name: str, header: list[str], rows: list[list[str]]) -> None:
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows([header, *rows])

    responses = [[s, e, f"{score:g}"] for e, own in bank.scores.items() for s, score in own.items()]
    write("responses.csv", ["student", "exercise", "score"], responses)
    exercises = [[e, row["concepts"], row.get("text", "") if with_text else ""] for e, row in bank.exercises.items()]
    write("exercises.csv", ["exercise", "concepts", "text"], exercises)
    write("students.csv", ["student", "groups"], [[s, "second" if s in second else "first"] for s in sorted(students)])
    (folder / "concepts.csv").write_text(bank.concepts)


def measure(args: argparse.Namespace, banks: list[Bank], answers: int) -> str:
    planted: Counter[str] = Counter()
    found: Counter[str] = Counter()
    sound = named = 0
    sizes = []
    for run in range(args.runs):
        bank, chance = banks[run % len(banks)], random.Random(run)
        students = pick_students(bank, answers, chance)
        second = set(chance.sample(sorted(students), len(students) // 2))
        faulty, faults = plant(bank, students, second, chance)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            write_bank(faulty, students, second, folder, not args.no_text)
            findings = args.auditor(args, folder)
        sizes += [len(faulty.scores[exercise]) for exercise in faults]
        planted.update(faults.values())
        found.update(kind for exercise, kind in faults.items() if (exercise, kind) in findings)
        sound += len(faulty.exercises) - len(faults)
        named += len({exercise for exercise, _ in findings} - set(faults))
    cells = [f"{found[kind]} of {planted[kind]}" for kind in KINDS]
    return f"{sorted(sizes)[len(sizes) // 2]} | {' | '.join(cells)} | {100 * named / sound:.1f}%"


def run_cogdiag(args: argparse.Namespace, folder: Path) -> set[tuple[str, str]]:
    return read_findings([args.bin, "audit", str(folder), "--compare", "first,second", "--format", "csv"])


def run_cdm(_: argparse.Namespace, folder: Path) -> set[tuple[str, str]]:
    return read_findings(["Rscript", str(Path(__file__).with_name("audit_cdm.R")), str(folder)])


def read_findings(command: list[str]) -> set[tuple[str, str]]:
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return {(row["exercise"], row["finding"]) for row in csv.DictReader(io.StringIO(output))}


def simulate(program: str, flags: str, seed: int) -> Bank:
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "simulate", folder, *flags.split(), "--seed", str(seed)]
        subprocess.run(command, check=True, capture_output=True)
        return read_bank(Path(folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--answers", default="30,100,300,1000")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--no-text", action="store_true", help="leave the exercises' wording out")
    parser.add_argument("--simulate", default="--students 1000 --exercises 80 --concepts 8 --answers 80 --max-tags 1")
    parser.add_argument("--cdm", dest="auditor", action="store_const", const=run_cdm, default=run_cogdiag)
    parser.add_argument("--bin", default="bin/cogdiag")
    args = parser.parse_args()
    banks = {folder.name: [read_bank(folder)] for folder in args.folders}
    if not banks:
        banks["simulated"] = [simulate(args.bin, args.simulate, seed) for seed in range(min(args.runs, 3))]
    print(f"| Bank | Answers | {' | '.join(KINDS)} | Others named |")
    print("|---" * (len(KINDS) + 3) + "|")
    for name, versions in banks.items():
        for answers in args.answers.split(","):
            print(f"| {name} | {measure(args, versions, 10**9 if answers == 'all' else int(answers))} |", flush=True)


if __name__ == "__main__":
    main()
