"""What idcd.py and icdm.py share: how a model that reads a student from their answers is trained, stored and asked.

Such a model has two parts. The encoder turns the training answers into tables about exercises and concepts. It has
weights for each training student, so only its tables are stored. The predictor diagnoses any student from those tables.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from statistics import fmean
from typing import Generic, TypeAlias, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from cogdiag import plugin

STEPS_AN_EPOCH = 20
"""Every step encodes all the answers, so a fixed number of steps keeps the time linear in them."""
SCORING_PAIRS = 4096

CAPABILITIES = plugin.Capabilities(partial_credit=True, new_students=True, new_exercises=True)
TRAINING_OPTIONS = [
    plugin.Option("epochs", 60, "most passes over the answers", min=1, max=1000),
    plugin.Option("patience", 5, "passes without a gain on the held-out students that end training", min=1, max=1000),
]

Tables: TypeAlias = dict[str, Tensor]
"""An encoder's results, by name. "exercises" has the row that a prediction reads for each exercise."""


@dataclass(frozen=True)
class Links:
    """The entries of a sparse matrix, such as the scores of students on exercises."""

    row: Tensor
    column: Tensor
    value: Tensor
    shape: tuple[int, int]

    def __getitem__(self, chosen: Tensor) -> "Links":
        return Links(self.row[chosen], self.column[chosen], self.value[chosen], self.shape)

    def with_values(self, value: Tensor) -> "Links":
        return Links(self.row, self.column, value, self.shape)

    def transposed(self) -> "Links":
        return Links(self.column, self.row, self.value, (self.shape[1], self.shape[0]))

    def times(self, dense: Tensor) -> Tensor:
        positions = torch.stack([self.row, self.column])
        matrix = torch.sparse_coo_tensor(positions, self.value, self.shape, check_invariants=False)
        product: Tensor = torch.sparse.mm(matrix, dense)
        return product

    def row_sums(self) -> Tensor:
        return torch.zeros(self.shape[0]).index_add(0, self.row, self.value)


def answers_of(cohort: plugin.Cohort, exercises: int) -> Links:
    """Return the scores as students x exercises, without those on exercises that training did not see."""
    student, exercise = torch.tensor(cohort.student).long(), torch.tensor(cohort.exercise).long()
    return Links(student, exercise, torch.tensor(cohort.score), (cohort.students, exercises))[exercise < exercises]


def hold_out_students(answers: Links) -> tuple[Links, Links]:
    """Split off a tenth of the students. Holding out single answers would reward remembering each student."""
    students = answers.row.unique()
    if len(students) < 2:
        raise plugin.InvalidError("training needs answers from two students or more, because some are held out")
    is_held_out = torch.isin(answers.row, students[torch.randperm(len(students))[::10]])
    return answers[~is_held_out], answers[is_held_out]


class Encoder(nn.Module, ABC):
    @abstractmethod
    def forward(self, answers: Links) -> Tables:
        """Encode the training answers."""

    def penalty(self) -> Tensor:
        """Return what training adds to the loss, to keep the weights small."""
        return torch.zeros(())


class Predictor(nn.Module, ABC):
    @abstractmethod
    def students(self, tables: Tables, answers: Links) -> Tensor:
        """Return a row for each student, from their own answers alone."""

    @abstractmethod
    def logits(self, tables: Tables, students: Tensor, exercises: Tensor, q: Tensor) -> Tensor:
        """Predict pairs, given each one's student row, exercise row and row of the Q-matrix."""

    @abstractmethod
    def mastery(self, tables: Tables, students: Tensor) -> Tensor:
        """Return students x concepts, from 0 to 1."""


class Network(nn.Module):
    """Both parts, as they are trained."""

    def __init__(self, encoder: Encoder, predictor: Predictor, bank: plugin.Bank) -> None:
        super().__init__()
        self.encoder = encoder
        self.predictor = predictor
        self.q = torch.tensor(bank.q_matrix())

    def loss(self, tables: Tables, given: Links, asked: Links) -> Tensor:
        students = self.predictor.students(tables, given)
        exercises = tables["exercises"][asked.column]
        logits = self.predictor.logits(tables, students[asked.row], exercises, self.q[asked.column])
        return functional.binary_cross_entropy_with_logits(logits, asked.value)

    def newcomers_loss(self, tables: Tables, answers: Links) -> float:
        """Predict each fifth of some new students' answers from the other four."""
        position = torch.arange(len(answers.value))
        parts = [position % 5 == part for part in range(min(5, len(position)))]
        return fmean(self.loss(tables, answers[~asked], answers[asked]).item() for asked in parts)

    def state(self, tables: Tables) -> plugin.State:
        tensors = self.predictor.state_dict() | {f"table.{name}": table for name, table in tables.items()}
        return plugin.State({name: value.numpy().copy() for name, value in tensors.items()})


OwnPredictor = TypeVar("OwnPredictor", bound=Predictor)


class Estimator(plugin.Estimator, Generic[OwnPredictor]):
    @abstractmethod
    def encoder(self, predictor: OwnPredictor, request: plugin.FitRequest) -> Encoder:
        """Build the part that only training needs. It may share layers with the predictor."""

    @abstractmethod
    def predictor(self, bank: plugin.Bank, options: plugin.Options) -> OwnPredictor:
        """Build the part that is stored."""

    def fit(self, request: plugin.FitRequest) -> plugin.Fit:
        """Train on nine students in ten, and keep the epoch that best predicts the rest as newcomers."""
        torch.set_num_threads(1)  # On more, the weights would depend on how many.
        torch.manual_seed(request.seed)
        bank, options = request.bank, request.options
        known, held_out = hold_out_students(answers_of(request.cohort, len(bank.tags)))
        predictor = self.predictor(bank, options)
        network = Network(self.encoder(predictor, request), predictor, bank)
        optimiser = torch.optim.Adam(network.parameters(), options["learning_rate"], fused=True)

        best_loss, best_epoch, best_state = math.inf, 0, None
        for epoch in range(options["epochs"]):
            request.progress("epochs", epoch, options["epochs"])
            network.train()
            for batch in torch.randperm(len(known.value)).chunk(STEPS_AN_EPOCH):
                optimiser.zero_grad()
                objective = network.loss(network.encoder(known), known, known[batch]) + network.encoder.penalty()
                objective.backward()
                optimiser.step()
            network.eval()
            with torch.no_grad():
                tables = network.encoder(known)
                loss = network.newcomers_loss(tables, held_out)
                if loss < best_loss:
                    best_loss, best_epoch, best_state = loss, epoch, network.state(tables)
            print(f"epoch {epoch + 1}: held-out log loss {loss:.4f}")
            if epoch - best_epoch >= options["patience"]:
                break
        if best_state is None:
            raise plugin.InvalidError("training diverged, so it needs a lower learning rate", field="learning_rate")
        return plugin.Fit(best_state)

    def load(self, model: plugin.EstimatorModel) -> plugin.Scorer:
        return Fitted(model, self.predictor(model.bank, model.options))


class Fitted(plugin.Scorer):
    def __init__(self, model: plugin.EstimatorModel, predictor: Predictor) -> None:
        torch.set_num_threads(1)
        arrays = {name: torch.tensor(value) for name, value in model.state.arrays.items()}
        predictor.load_state_dict({name: arrays.pop(name) for name in predictor.state_dict()})
        self.predictor = predictor.eval().requires_grad_(False)
        self.tables = {name.removeprefix("table."): table for name, table in arrays.items()}
        self.bank = model.bank
        # The last row is the average exercise, which stands in for any that training did not see.
        self.exercises = torch.cat([self.tables["exercises"], self.tables["exercises"].mean(0, keepdim=True)])

    def score(self, query: plugin.Query) -> plugin.Scores:
        students = self.predictor.students(self.tables, answers_of(query.cohort, len(self.bank.tags)))
        q = torch.tensor(self.bank.extend(query.added).q_matrix())
        grid = self.predict(students, q, plugin.Pairs.of_grid(len(students), query.grid))
        mastery = self.predictor.mastery(self.tables, students).numpy()[:, query.concepts]
        pairs = self.predict(students, q, query.pairs)
        return plugin.Scores(pairs, grid.reshape(len(students), len(query.grid)), mastery)

    def predict(self, students: Tensor, q: Tensor, pairs: plugin.Pairs) -> plugin.Floats:
        student, exercise = torch.tensor(pairs.student), torch.tensor(pairs.exercise)
        logits = torch.empty(len(pairs))
        for start in range(0, len(pairs), SCORING_PAIRS):
            plugin.raise_if_cancelled()
            block = slice(start, start + SCORING_PAIRS)
            exercises = self.exercises[exercise[block].clamp(max=len(self.bank.tags))]
            logits[block] = self.predictor.logits(self.tables, students[student[block]], exercises, q[exercise[block]])
        return logits.sigmoid().numpy()
