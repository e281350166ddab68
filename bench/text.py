"""Measures what text is worth, through the cogdiag on PATH. Needs pandas and scikit-learn. See docs/text.md.

text.py cold DIR [--model NAME] [--shuffle] PROFILE...    AUC on new exercises; the profile none reads no text
text.py tags DIR PROFILE...                               accuracy of suggest-tags
"""

import argparse
import io
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score

FOLDS = 5


def read(source: Path | io.StringIO) -> pd.DataFrame:
    return pd.read_csv(source, dtype=str, keep_default_na=False)


def cogdiag(*args: object) -> io.StringIO:
    done = subprocess.run(["cogdiag", *map(str, args)], capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return io.StringIO(done.stdout)


def cold(args: argparse.Namespace, work: Path) -> None:
    """Holds out each fifth of the exercises, and tests a fifth of their responses given 0, 3 or all of the others."""
    random = np.random.default_rng(args.seed)
    exercises = read(args.dir / "exercises.csv")
    responses = read(args.dir / "responses.csv").drop_duplicates(["student", "exercise"])
    responses = responses.sample(frac=1, random_state=random)
    folds = random.permutation(len(exercises)) % FOLDS
    fold = responses.exercise.map(dict(zip(exercises.exercise, folds, strict=True)))
    tested = random.random(len(responses)) < 1 / FOLDS
    turn = responses[~tested].groupby("exercise").cumcount().reindex(responses.index)
    if args.shuffle:
        exercises["text"] = random.permutation(exercises.text)
    exercises.to_csv(work / "exercises.csv", index=False)

    for profile in args.profiles:
        setting = "text_components=0" if profile == "none" else f"text_profile={profile}"
        scored: dict[float, list[pd.DataFrame]] = {0: [], 3: [], np.inf: []}
        for held in range(FOLDS):
            new = fold == held
            test = responses[new & tested]
            test[["student", "exercise"]].to_csv(work / "pairs.csv", index=False)
            for answers, parts in scored.items():
                responses[~new | (turn < answers)].to_csv(work / "responses.csv", index=False)
                if answers == 0:
                    cogdiag("train", work, "--out", work / "model", "--model", args.model, "--set", setting)
                predicted = pd.read_csv(cogdiag("predict", work / "model", work, "--pairs", work / "pairs.csv"))
                parts.append(test.assign(probability=predicted.probability.to_numpy()))
        pooled = [pd.concat(parts) for parts in scored.values()]
        aucs = [roc_auc_score(pairs.score.astype(float) >= 0.5, pairs.probability) for pairs in pooled]
        print(profile, *(f"{100 * auc:.2f}" for auc in aucs), flush=True)


def tags(args: argparse.Namespace, work: Path) -> None:
    """Removes the tags of a fifth of the exercises. A hit is a true tag among the first 1 or 5 suggested."""
    exercises = read(args.dir / "exercises.csv").query("concepts != ''")
    hidden = np.random.default_rng(args.seed).permutation(len(exercises)) % FOLDS == 0
    truth, known = exercises[hidden], exercises[~hidden].concepts.str.split("|")
    exercises.assign(concepts=exercises.concepts.mask(hidden, "")).to_csv(work / "exercises.csv", index=False)

    def report(name: str, ranked: list[list[str]]) -> None:
        pairs = list(zip(truth.concepts.str.split("|"), ranked, strict=True))
        print(
            name,
            *(f"{100 * np.mean([bool(set(true) & set(given[:top])) for true, given in pairs]):.1f}" for top in (1, 5)),
            flush=True,
        )

    def suggest(name: str, profile: str) -> None:
        rows = read(cogdiag("suggest-tags", work, "--profile", profile)).groupby("exercise").concept.agg(list)
        report(name, [rows.get(exercise, []) for exercise in truth.exercise])

    report("commonest", [list(known.explode().value_counts().index)] * len(truth))
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 3), sublinear_tf=True).fit_transform(exercises.text)
    nearest, lists = np.argsort(-(vectors[hidden] @ vectors[~hidden].T).toarray())[:, :200], known.tolist()
    report("nearest", [list(dict.fromkeys(tag for other in row for tag in lists[other])) for row in nearest])
    for profile in args.profiles:
        suggest(profile, profile)
    if (args.dir / "responses.csv").exists():
        shutil.copy(args.dir / "responses.csv", work)
        for profile in args.profiles:
            suggest(profile + "+answers", profile)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=["cold", "tags"])
    parser.add_argument("dir", type=Path)
    parser.add_argument("profiles", nargs="+")
    parser.add_argument("--model", default="simplecd")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--shuffle", action="store_true", help="give each exercise another's text, so that text tells nothing"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        shutil.copy(args.dir / "concepts.csv", work)
        {"cold": cold, "tags": tags}[args.task](args, Path(work))


if __name__ == "__main__":
    main()
