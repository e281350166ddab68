"""Times EduCDM's KaNCD, its quicker neural model, to its best test epoch, beside cogdiag on the same answers."""

import argparse
import contextlib
import csv
import io
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import torch
from EduCDM import KaNCD
from measure import COGDIAG, measure, print_row
from schools import Rows, read_rows, write_pairs, write_rows
from sklearn.metrics import roc_auc_score

MAX_EPOCHS = 10


def kancd(train: Rows, test: Rows, exercises: Rows) -> tuple[float, float]:
    """Returns the best AUC and the training time up to it. It stops at the first epoch that is no better."""
    students = {name: i for i, name in enumerate(sorted({row["student"] for row in train + test}))}
    places = {row["exercise"]: i for i, row in enumerate(exercises)}
    tags = [row["concepts"].split("|") for row in exercises]
    concepts = sorted({concept for own in tags for concept in own})
    q_matrix = torch.tensor([[float(concept in own) for concept in concepts] for own in tags])

    def batches(rows: Rows, size: int) -> list[tuple[torch.Tensor, ...]]:
        who, what = torch.tensor([(students[row["student"]], places[row["exercise"]]) for row in rows]).t()
        columns = who, what, q_matrix[what], torch.tensor([float(row["score"]) for row in rows])
        return list(zip(*(column.split(size) for column in columns), strict=True))

    torch.manual_seed(0)
    model = KaNCD(exer_n=len(exercises), student_n=len(students), knowledge_n=len(concepts), dim=20)
    training, testing = batches(train, 32), batches(test, 4096)
    best, seconds = (0.0, 0.0), 0.0
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        for _ in range(MAX_EPOCHS):
            start = time.perf_counter()
            model.train(training, training[:4], epoch_n=1)
            seconds += time.perf_counter() - start
            if (auc := 100 * model.eval(testing)[0]) <= best[0]:
                break
            best = auc, seconds
    return best


def simplecd(train: Rows, test: Rows, source: Path) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, model, pairs = Path(scratch, "data"), Path(scratch, "model"), Path(scratch, "pairs.csv")
        shutil.copytree(source, folder, ignore=shutil.ignore_patterns("responses.csv"))
        folder.chmod(0o700)
        write_rows(folder / "responses.csv", train)
        write_pairs(pairs, test)
        seconds = measure([COGDIAG, "train", folder, "--out", model]).seconds
        printed = subprocess.run(
            [COGDIAG, "predict", model, folder, "--pairs", pairs], capture_output=True, text=True, check=True
        )
    predicted = [float(row["probability"]) for row in csv.DictReader(io.StringIO(printed.stdout))]
    return 100 * roc_auc_score([float(row["score"]) >= 0.5 for row in test], predicted), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    print_row("Data", "KaNCD: AUC, time", "simplecd: AUC, time", "Ratio", header=True)
    for folder in parser.parse_args().folders:
        latest_first = reversed(read_rows(folder / "responses.csv"))
        responses = list({(row["student"], row["exercise"]): row for row in latest_first}.values())
        random.Random(0).shuffle(responses)
        test, train = responses[: len(responses) // 5], responses[len(responses) // 5 :]
        theirs, ours = kancd(train, test, read_rows(folder / "exercises.csv")), simplecd(train, test, folder)
        cells = [f"{auc:.2f}, {seconds:.1f} s" for auc, seconds in (theirs, ours)]
        print_row(folder.name, *cells, f"{theirs[1] / ours[1]:.1f}")


if __name__ == "__main__":
    main()
