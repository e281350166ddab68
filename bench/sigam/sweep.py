"""Times one sweep of EduCDM's FuzzyCDF and of fuzzycdf-sigam's sampler on a dataset folder, in processor time.

Run it in an environment of its own:

    python3 -m venv /tmp/educdm && /tmp/educdm/bin/pip install EduCDM
    /tmp/educdm/bin/python bench/sigam/sweep.py DIR
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
from common import MODEL, Cogdiag, read_rows
from EduCDM import FuzzyCDF


def educdm_sweep(folder: Path) -> float:
    exercises, responses = read_rows(folder / "exercises.csv"), read_rows(folder / "responses.csv")
    columns = {row["exercise"]: column for column, row in enumerate(exercises)}
    students = {student: i for i, student in enumerate(sorted({row["student"] for row in responses}))}
    concepts = sorted({concept for row in exercises for concept in row["concepts"].split("|")})
    q_matrix = np.array([[concept in row["concepts"].split("|") for concept in concepts] for row in exercises], float)
    scores = np.full((len(students), len(exercises)), -1.0)
    for row in responses:
        scores[students[row["student"]], columns[row["exercise"]]] = float(row["score"])
    subjective = np.array([row.get("kind") == "subjective" for row in exercises])
    objective_indexes, subjective_indexes = np.flatnonzero(~subjective), np.flatnonzero(subjective)
    model = FuzzyCDF(scores, q_matrix, *scores.shape, len(concepts), objective_indexes, subjective_indexes)
    sweeps, start = 3, time.process_time()
    model.train(epoch=sweeps, burnin=0)
    return (time.process_time() - start) / sweeps


def cogdiag_sweep(cogdiag: Cogdiag, folder: Path, measure: str) -> float:
    """Takes the difference between a long and a short training of two fits each. The pilots count against it."""

    def seconds(sweeps: int) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        cogdiag.train(folder, MODEL, "chains=1", f"sweeps={sweeps}", f"measure={measure}")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    short, long = 200, 1200
    return (seconds(long) - seconds(short)) / (2 * (long - short))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--bin", default="bin/cogdiag")
    args = parser.parse_args()
    theirs = educdm_sweep(args.data)
    print(f"EduCDM FuzzyCDF: {1000 * theirs:.0f} ms a sweep")
    with tempfile.TemporaryDirectory() as scratch:
        for measure in ("minmax", "learned"):
            ours = cogdiag_sweep(Cogdiag(args.bin, Path(scratch)), args.data, measure)
            print(f"fuzzycdf-sigam, measure={measure}: {1000 * ours:.2f} ms a sweep, {theirs / ours:.0f} times as fast")


if __name__ == "__main__":
    main()
