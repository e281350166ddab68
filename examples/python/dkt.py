#!/usr/bin/env python3
"""Deep Knowledge Tracing (Piech et al., 2015) as an estimator that reads order and predicts every step.

An LSTM reads which concept each answer was on and whether it was right, and its state gives the chance of a right
answer on every concept. Three things are added, so that it takes any of cogdiag's data. An exercise with several
concepts is their mean. Each exercise has an ease of its own. A sitting is one input, since its answers have no order.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from cogdiag import plugin

WINDOW = 200
"""Training cuts a history into runs of this many steps."""
STEPS_A_BATCH = 1000
MOST_GRADIENT = 1.0


@dataclass(frozen=True)
class History:
    """A student's responses, earliest first, with their steps counted from 0."""

    exercise: Tensor
    score: Tensor
    step: Tensor

    @staticmethod
    def of(cohort: plugin.Cohort, student: int) -> "History":
        positions = cohort.history(student)
        _, step = np.unique(cohort.order[positions], return_inverse=True)
        exercise, score = cohort.exercise[positions], cohort.score[positions]
        return History(torch.tensor(exercise), torch.tensor(score), torch.tensor(step))

    @property
    def steps(self) -> int:
        return int(self.step[-1]) + 1 if len(self.step) else 0

    def windows(self) -> Iterator["History"]:
        for first in range(0, self.steps, WINDOW):
            part = slice(*torch.searchsorted(self.step, torch.tensor([first, first + WINDOW])).tolist())
            yield History(self.exercise[part], self.score[part], self.step[part] - first)


class Network(nn.Module):
    def __init__(self, bank: plugin.Bank, options: plugin.Options) -> None:
        super().__init__()
        concepts, width = len(bank.concepts), options["width"]
        self.tags = bank.tags
        # A row of these is what the paper's one-hot input would pick from the LSTM's first weights.
        self.right = nn.Parameter(torch.randn(concepts, width))
        self.wrong = nn.Parameter(torch.randn(concepts, width))
        self.lstm = nn.LSTM(width, width, batch_first=True)
        self.dropout = nn.Dropout(options["dropout"])
        self.readout = nn.Linear(width, concepts)
        self.ease = nn.Parameter(torch.zeros(len(bank.tags)))

    def mean_over_tags(self, rows: Tensor, exercise: Tensor) -> Tensor:
        """Average, for each exercise, the rows of its concepts."""
        owner, entry = self.tags.entries(exercise.numpy())
        starts = owner.searchsorted(np.arange(len(exercise)))
        return functional.embedding_bag(torch.tensor(self.tags.index[entry]).long(), rows, torch.tensor(starts))

    def inputs(self, history: History) -> Tensor:
        """Return steps x width. A sitting's answers are added up, so their order cannot matter."""
        score = history.score[:, None]
        right = self.mean_over_tags(self.right, history.exercise)
        wrong = self.mean_over_tags(self.wrong, history.exercise)
        answers = score * right + (1 - score) * wrong
        sums = torch.zeros(history.steps, answers.shape[1]).index_add(0, history.step, answers)
        return sums / torch.bincount(history.step).sqrt()[:, None]

    def states(self, histories: list[History]) -> Tensor:
        """Return histories x steps x width. Row t has read the steps before t, so it predicts step t."""
        inputs = nn.utils.rnn.pad_sequence([self.inputs(history) for history in histories], batch_first=True)
        states: Tensor = self.lstm(functional.pad(inputs, (0, 0, 1, 0)))[0]
        return states

    def logits(self, states: Tensor, exercise: Tensor) -> Tensor:
        """Predict each exercise from the state beside it, or all of them from one state."""
        weights = self.mean_over_tags(self.readout.weight, exercise)
        bias = self.mean_over_tags(self.readout.bias[:, None], exercise)[:, 0]
        logits: Tensor = (self.dropout(states) * weights).sum(1) + bias + self.ease[exercise]
        return logits

    def loss(self, histories: list[History]) -> Tensor:
        row = torch.cat([torch.full_like(history.step, i) for i, history in enumerate(histories)])
        step = torch.cat([history.step for history in histories])
        logits = self.logits(self.states(histories)[row, step], torch.cat([history.exercise for history in histories]))
        scores = torch.cat([history.score for history in histories])
        return functional.binary_cross_entropy_with_logits(logits, scores)


def batches(windows: list[History]) -> list[list[History]]:
    """Group windows of about the same length, so that little of a batch is padding."""
    groups: list[list[History]] = [[]]
    shuffled = [windows[i] for i in torch.randperm(len(windows)).tolist()]
    for window in sorted(shuffled, key=lambda window: window.steps):
        if len(groups[-1]) * window.steps >= STEPS_A_BATCH:
            groups.append([])
        groups[-1].append(window)
    return [groups[i] for i in torch.randperm(len(groups)).tolist()]


class DKT(plugin.Estimator):
    description = plugin.Description(
        "dkt",
        "Deep Knowledge Tracing: an LSTM over a student's answers, in their order.",
        options=[
            plugin.Option("width", 100, "units of the LSTM", min=1, max=2048),
            plugin.Option("dropout", 0.3, "share of the state that is dropped before the readout", min=0, max=0.9),
            plugin.Option("epochs", 6, "passes over the histories", min=1, max=1000),
            plugin.Option("learning_rate", 0.005, "learning rate of Adam", min=1e-6, max=1),
        ],
        capabilities=plugin.Capabilities(
            partial_credit=True, new_students=True, new_exercises=True, reads_order=True, every_step=True
        ),
    )

    def fit(self, request: plugin.FitRequest) -> plugin.Fit:
        torch.set_num_threads(1)  # On more, the weights would depend on how many.
        torch.manual_seed(request.seed)
        cohort, epochs = request.cohort, request.options["epochs"]
        windows = [window for student in range(cohort.students) for window in History.of(cohort, student).windows()]
        network = Network(request.bank, request.options)
        optimiser = torch.optim.Adam(network.parameters(), request.options["learning_rate"])
        for epoch in range(epochs):
            request.progress("epochs", epoch, epochs)
            for batch in batches(windows):
                optimiser.zero_grad()
                torch.autograd.backward(network.loss(batch))
                nn.utils.clip_grad_norm_(network.parameters(), MOST_GRADIENT)
                optimiser.step()
        return plugin.Fit(plugin.State({name: value.numpy() for name, value in network.state_dict().items()}))

    def load(self, model: plugin.EstimatorModel) -> plugin.Scorer:
        return Fitted(model)


class Fitted(plugin.Scorer):
    def __init__(self, model: plugin.EstimatorModel) -> None:
        torch.set_num_threads(1)
        self.model = model
        self.trained = self.network(model.bank)

    def network(self, bank: plugin.Bank) -> Network:
        """Build the network for a bank that may have new exercises, whose ease is zero."""
        weights = {name: torch.tensor(value) for name, value in self.model.state.arrays.items()}
        weights["ease"] = functional.pad(weights["ease"], (0, len(bank.tags) - len(weights["ease"])))
        network = Network(bank, self.model.options)
        network.load_state_dict(weights)
        return network.eval().requires_grad_(False)

    def score(self, query: plugin.Query) -> plugin.Scores:
        network = self.network(self.model.bank.extend(query.added)) if query.added.tags else self.trained
        cohort = query.cohort
        latest = torch.empty(cohort.students, self.model.options["width"])
        responses = np.empty(len(cohort.score), np.float32)
        grid = np.empty((cohort.students, len(query.grid)), np.float32)
        for student in range(cohort.students):
            plugin.raise_if_cancelled()
            history = History.of(cohort, student)
            states = network.states([history])[0]
            latest[student] = states[-1]
            grid[student] = network.logits(states[-1:], torch.tensor(query.grid)).sigmoid().numpy()
            if query.every_step:
                logits = network.logits(states[history.step], history.exercise)
                responses[cohort.history(student)] = logits.sigmoid().numpy()
        pairs = network.logits(latest[torch.tensor(query.pairs.student)], torch.tensor(query.pairs.exercise)).sigmoid()
        return plugin.Scores(pairs.numpy(), grid, responses=responses if query.every_step else None)


if __name__ == "__main__":
    plugin.serve(DKT())
