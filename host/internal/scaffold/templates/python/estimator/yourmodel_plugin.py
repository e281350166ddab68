"""An estimator: a whole model with its own fitting."""

import numpy as np

from cogdiag.plugin import (
    Capabilities,
    Description,
    Estimator,
    EstimatorModel,
    Fit,
    FitRequest,
    Floats,
    Option,
    Pairs,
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
        self.tags, self.concepts = model.bank.tags, len(model.bank.concepts)

    def score(self, query: Query) -> Scores:
        """Compute each student from their answers, so that new students need no new fit."""
        answers = query.cohort
        answer, entry = self.tags.entries(answers.exercise)
        cells = answers.student[answer], self.tags.index[entry]
        surplus, tries = np.zeros((2, answers.students, self.concepts), np.float32)
        np.add.at(surplus, cells, (answers.score - self.ease[answers.exercise])[answer])
        np.add.at(tries, cells, 1)
        lead = surplus / (tries + self.caution)

        cells_of_grid = Pairs.of_grid(answers.students, query.grid)
        grid = self.predict(lead, cells_of_grid).reshape(answers.students, len(query.grid))
        return Scores(self.predict(lead, query.pairs), grid, mastery=(1 + lead[:, query.concepts]) / 2)

    def predict(self, lead: Floats, pairs: Pairs) -> Floats:
        pair, entry = self.tags.entries(pairs.exercise)
        mean_lead = np.bincount(pair, lead[pairs.student[pair], self.tags.index[entry]]) / np.bincount(pair)
        return np.asarray(self.ease[pairs.exercise] + mean_lead, np.float32).clip(0.01, 0.99)


def main() -> None:
    serve(Model())
