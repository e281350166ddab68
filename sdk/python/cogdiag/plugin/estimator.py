"""A whole model with its own fitting."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .bank import Bank, Floats, Indexes, Lists, Pairs
from .description import Description, Options
from .errors import UnsupportedError
from .report import Report


@dataclass(frozen=True)
class Cohort:
    """Some students, and their responses in parallel arrays, sorted by student, exercise and attempt."""

    students: int
    """How many there are. A student may have no response."""
    student_keys: Sequence[str]
    """Empty unless the model holds students."""
    student: Indexes
    exercise: Indexes
    score: Floats
    time: NDArray[np.int64]
    """Milliseconds since 1970 UTC, and 0 where unknown."""


@dataclass(frozen=True)
class FitRequest:
    """The training data. Every exercise in it has a response."""

    options: Options
    bank: Bank
    cohort: Cohort
    seed: int
    threads: int
    """How many cores the fit may use. It must not change the result."""
    progress: Callable[[str, int, int], None]
    """Takes a stage's name, how much of it is done, and of how much."""


@dataclass(frozen=True)
class State:
    """All that a fitted model needs later: arrays of any shape, kept as float32, and a JSON value. Never a pickle."""

    arrays: Mapping[str, NDArray[Any]]
    json: Any = None


@dataclass(frozen=True)
class Fit:
    """The outcome of fitting."""

    state: State
    report: Report = field(default_factory=Report)


@dataclass(frozen=True)
class EstimatorModel:
    """A fitted model as the host stored it."""

    options: Options
    bank: Bank
    state: State


@dataclass(frozen=True)
class Query:
    """A question about students, known or new, given all their responses."""

    cohort: Cohort
    added: Bank
    """Only what is new to the model; see Bank.extend."""
    pairs: Pairs
    grid: Indexes
    """Asks for every student's probability on each of these exercises."""
    concepts: Indexes
    """Asks for every student's mastery of each of these concepts."""
    samples: Lists
    """For each of concepts, the positions in grid of the exercises whose mean is its expected score."""


@dataclass(frozen=True)
class Scores:
    """Values in [0, 1]: one per pair, students x grid, and the rest students x concepts."""

    pairs: ArrayLike
    grid: ArrayLike
    mastery: ArrayLike | None = None
    """Without it, the host reports the expected score."""
    low: ArrayLike | None = None
    high: ArrayLike | None = None
    """A 90% interval for the expected score."""


class Scorer(ABC):
    """A loaded model."""

    @abstractmethod
    def score(self, query: Query) -> Scores:
        """Answer a query."""

    def explain(self, exercise: int, query: Query) -> Report:
        """Report on an exercise and, if the query has a pair, on how student 0 meets it."""
        raise UnsupportedError("this model cannot explain an exercise")


class Estimator(ABC):
    """A model that fits itself. Define it at the top level of a module: each fit gets a copy in a new process."""

    description: Description

    @abstractmethod
    def fit(self, request: FitRequest) -> Fit:
        """Fit the model. The process is killed if the host cancels."""

    @abstractmethod
    def load(self, model: EstimatorModel) -> Scorer:
        """Prepare a fitted model for scoring."""
