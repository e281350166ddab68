#!/usr/bin/env python3
"""IDCD (Li et al., 2024) as an estimator that takes new students.

One network reads a student's row of the response matrix and gives their mastery. Its weights are positive, so a right
answer never lowers it. Another reads an exercise's column, and a third rebuilds the answers from the two.
docs/results.md says where this departs from the authors' model.
"""

import torch
from torch import Tensor, nn

from cogdiag import plugin
from cogdiag.torch import PositiveLinear

import inductive
from inductive import Links, Tables


def signed(answers: Links) -> Links:
    """Return the response matrix: 1 for right, -1 for wrong and 0 for no answer."""
    return answers.with_values(2 * answers.value - 1)


def initialise(module: nn.Module) -> None:
    for layer in module.modules():
        if isinstance(layer, nn.Linear):
            nn.init.xavier_normal_(layer.weight)


class Encoder(inductive.Encoder):
    def __init__(self, students: int, concepts: int) -> None:
        super().__init__()
        self.first = nn.Linear(students, 512)
        self.rest = nn.Sequential(
            nn.Sigmoid(),
            nn.Linear(512, 256),
            nn.Sigmoid(),
            nn.Linear(256, concepts),
            nn.Sigmoid(),
        )
        initialise(self)

    def forward(self, answers: Links) -> Tables:
        columns = signed(answers).transposed()
        return {"exercises": self.rest(columns.times(self.first.weight.T.contiguous()) + self.first.bias)}


class Predictor(inductive.Predictor):
    def __init__(self, exercises: int, concepts: int, width: int, dropout: float) -> None:
        super().__init__()
        self.first = nn.Linear(exercises, 256)
        self.second = PositiveLinear(256, concepts)
        self.student_summary = PositiveLinear(concepts, width)
        self.exercise_summary = nn.Linear(concepts, width)
        self.response = nn.Sequential(
            nn.Linear(width, 64),
            nn.Sigmoid(),
            nn.Dropout(dropout),
            nn.Linear(64, 32),
            nn.Sigmoid(),
            nn.Dropout(dropout),
            nn.Linear(32, 1),
        )
        initialise(self)

    def students(self, tables: Tables, answers: Links) -> Tensor:
        hidden = signed(answers).times(self.first.weight.T.abs().contiguous()) + self.first.bias
        # Uncentred, 256 positive terms would start every mastery at 1, where the sigmoid has no slope to learn by.
        return torch.sigmoid(self.second(hidden.sigmoid() - 0.5))

    def logits(self, tables: Tables, students: Tensor, exercises: Tensor, q: Tensor) -> Tensor:
        logits: Tensor = self.response(self.student_summary(students * q) - self.exercise_summary(exercises * q))
        return logits[:, 0]

    def mastery(self, tables: Tables, students: Tensor) -> Tensor:
        return students


class IDCD(inductive.Estimator[Predictor]):
    description = plugin.Description(
        "idcd",
        "IDCD: networks that diagnose a student from their row of answers, and an exercise from its column.",
        options=[
            plugin.Option("width", 32, "size of the summaries of a student and an exercise", min=1, max=1024),
            plugin.Option("dropout", 0.5, "share of the response network's units that is dropped", min=0, max=0.9),
            plugin.Option("learning_rate", 0.002, "learning rate of Adam", min=1e-6, max=1),
            *inductive.TRAINING_OPTIONS,
        ],
        capabilities=inductive.CAPABILITIES,
    )

    def encoder(self, predictor: Predictor, request: plugin.FitRequest) -> Encoder:
        return Encoder(request.cohort.students, len(request.bank.concepts))

    def predictor(self, bank: plugin.Bank, options: plugin.Options) -> Predictor:
        return Predictor(len(bank.tags), len(bank.concepts), options["width"], options["dropout"])


if __name__ == "__main__":
    plugin.serve(IDCD())
