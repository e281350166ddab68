"""An estimator: a whole model with its own fitting."""

import numpy as np

from cogdiag.plugin import (
    Capabilities,
    Description,
    Estimator,
    EstimatorModel,
    Fit,
    FitRequest,
    Option,
    Query,
    Scorer,
    Scores,
    State,
    serve,
)


class Model(Estimator):
    description = Description(
        "yourmodel",
        "An exercise's mean score, moved by how the student has done on its concepts.",
        options=[Option("caution", 5.0, "how many answers it takes to count for half", min=0.01, max=1000)],
        capabilities=Capabilities(partial_credit=True, new_students=True),
        state_version=1,  # Raise it when the state changes.
    )

    def fit(self, request: FitRequest) -> Fit:
        """Return all that scoring needs. The host stores it, and nothing else is kept."""
        answers = request.cohort
        earned, tries = np.bincount(answers.exercise, answers.score), np.bincount(answers.exercise)
        return Fit(State({"ease": (earned + 1) / (tries + 2)}))

    def load(self, model: EstimatorModel) -> Scorer:
        return Fitted(model)


class Fitted(Scorer):
    def __init__(self, model: EstimatorModel) -> None:
        self.ease = model.state.arrays["ease"]
        self.caution = model.options["caution"]
        self.q = model.bank.q_matrix()

    def score(self, query: Query) -> Scores:
        """Compute each student from their answers, so that new students need no new fit."""
        answers, pairs = query.cohort, query.pairs
        tags = self.q[answers.exercise]
        surplus, tries = np.zeros((2, answers.students, self.q.shape[1]))
        np.add.at(surplus, answers.student, (answers.score - self.ease[answers.exercise])[:, None] * tags)
        np.add.at(tries, answers.student, tags)
        lead = surplus / (tries + self.caution)

        shares = self.q / self.q.sum(1, keepdims=True)
        on_pairs = self.ease[pairs.exercise] + (lead[pairs.student] * shares[pairs.exercise]).sum(1)
        on_grid = self.ease[query.grid] + lead @ shares[query.grid].T
        return Scores(on_pairs.clip(0.01, 0.99), on_grid.clip(0.01, 0.99), mastery=(1 + lead[:, query.concepts]) / 2)


def main() -> None:
    serve(Model())
