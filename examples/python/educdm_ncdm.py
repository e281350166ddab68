#!/usr/bin/env python3
"""The EduCDM package's NCDM, unchanged, as an estimator.

It learns a row for each student, so it holds students and takes no new ones: answers given after the fit change
nothing. An exercise that nobody answered in training gets a row of zeros, the mean of where NCDM starts every row.
"""

from collections.abc import Iterator

import numpy as np
import torch
from EduCDM import NCDM
from torch import Tensor

from cogdiag import plugin

SCORING_PAIRS = 4096


class EduNCDM(plugin.Estimator):
    description = plugin.Description(
        "educdm-ncdm",
        "NCDM as the EduCDM package trains it, with a row per student.",
        options=[
            plugin.Option("epochs", 10, "passes over the answers", min=1, max=1000),
            plugin.Option("batch", 32, "answers a step", min=1, max=65536),
            plugin.Option("learning_rate", 0.002, "learning rate of Adam", min=1e-6, max=1),
        ],
        capabilities=plugin.Capabilities(partial_credit=True, new_exercises=True, holds_students=True),
    )

    def fit(self, request: plugin.FitRequest) -> plugin.Fit:
        torch.set_num_threads(1)  # On more, the weights would depend on how many.
        torch.manual_seed(request.seed)
        model = NCDM(len(request.bank.concepts), len(request.bank.tags), request.cohort.students)
        model.train(Batches(request), epoch=request.options["epochs"], lr=request.options["learning_rate"])
        weights = {name: value.numpy() for name, value in model.ncdm_net.state_dict().items()}
        return plugin.Fit(plugin.State(weights, json=request.cohort.student_keys))

    def load(self, model: plugin.EstimatorModel) -> plugin.Scorer:
        return Fitted(model)


class Batches:
    """The shuffled batches that NCDM.train reads once an epoch."""

    def __init__(self, request: plugin.FitRequest) -> None:
        self.request, self.epoch = request, 0

    def __iter__(self) -> Iterator[tuple[Tensor, ...]]:
        self.request.progress("epochs", self.epoch, self.request.options["epochs"])
        self.epoch += 1
        answers, q = self.request.cohort, torch.tensor(self.request.bank.q_matrix())
        student, exercise, score = map(torch.tensor, (answers.student, answers.exercise, answers.score))
        for rows in torch.randperm(len(score)).split(self.request.options["batch"]):
            yield student[rows], exercise[rows], q[exercise[rows]], score[rows]


class Fitted(plugin.Scorer):
    def __init__(self, model: plugin.EstimatorModel) -> None:
        torch.set_num_threads(1)
        self.rows = {key: row for row, key in enumerate(model.state.json)}
        self.bank = model.bank
        weights = {name: torch.tensor(value) for name, value in model.state.arrays.items()}
        for name in "k_difficulty.weight", "e_difficulty.weight":
            weights[name] = torch.nn.functional.pad(weights[name], (0, 0, 0, 1))  # The row for new exercises.
        self.net = NCDM(len(model.bank.concepts), len(model.bank.tags) + 1, len(self.rows)).ncdm_net.eval()
        self.net.load_state_dict(weights)
        self.net.requires_grad_(False)

    def score(self, query: plugin.Query) -> plugin.Scores:
        rows = torch.tensor([self.rows[key] for key in query.cohort.student_keys], dtype=torch.long)
        q = torch.tensor(self.bank.extend(query.added).q_matrix())
        grid = self.predict(rows, q, plugin.Pairs.of_grid(len(rows), query.grid)).reshape(len(rows), len(query.grid))
        mastery = self.net.student_emb(rows).sigmoid().numpy()[:, query.concepts]
        return plugin.Scores(self.predict(rows, q, query.pairs), grid, mastery)

    def predict(self, rows: Tensor, q: Tensor, pairs: plugin.Pairs) -> plugin.Floats:
        student, exercise = rows[torch.tensor(pairs.student)], torch.tensor(pairs.exercise)
        probabilities = np.empty(len(pairs), np.float32)
        for start in range(0, len(pairs), SCORING_PAIRS):
            plugin.raise_if_cancelled()
            block = slice(start, start + SCORING_PAIRS)
            known = exercise[block].clamp(max=len(self.bank.tags))
            probabilities[block] = self.net(student[block], known, q[exercise[block]]).numpy()
        return probabilities


if __name__ == "__main__":
    plugin.serve(EduNCDM())
