"""A function that predicts answers from the vectors of the host's fusion core, and is trained with it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, TypeAlias

from numpy.typing import ArrayLike

from .bank import Bank, Floats, Indexes, Pairs
from .description import Description, Options
from .errors import UnsupportedError
from .report import Report

Axis: TypeAlias = Literal["", "concept", "exercise", "tag"]
"""What a parameter's rows stand for. Rows for newcomers are zero, so write it as a shared part plus an offset."""


@dataclass(frozen=True)
class Param:
    """One trained matrix. The host updates and stores it."""

    name: str
    value: Floats
    _: KW_ONLY
    axis: Axis = ""
    min: float = -float("inf")
    max: float = float("inf")
    lr_scale: float = 1
    """Multiplies the learning rate. The default schedule moves a value by about 1 in all."""
    decay: bool = False


@dataclass(frozen=True)
class Vectors:
    """The fusion core's outputs, a row each, or the gradients with respect to them."""

    students: Floats
    exercises: Floats
    concepts: Floats


@dataclass(frozen=True)
class InitRequest:
    """The model about to be trained. width is the length of every vector."""

    options: Options
    width: int
    bank: Bank
    seed: int


@dataclass(frozen=True)
class StepRequest:
    """One training step. It has every concept; students and exercises are local to it, as are the rows of params.

    With q one over the number of an exercise's tags, the loss is the weighted mean over pairs of

        BCE(logit + shift, score) + tag_weight * sum over tags of q * BCE(tag logit, score)
    """

    options: Options
    params: Sequence[Param]
    vectors: Vectors
    bank: Bank
    pairs: Pairs
    scores: Floats
    shifts: Floats
    weights: Floats
    tag_weight: float
    seed: int
    """For dropout. It differs at each step."""
    progress: float
    """The share of training that is done."""


@dataclass(frozen=True)
class Step:
    """The loss and its gradients, each shaped like its counterpart in the request."""

    loss: float
    params: Sequence[ArrayLike]
    vectors: Vectors
    shifts: ArrayLike


@dataclass(frozen=True)
class InteractionModel:
    """A trained model, with the frozen vectors of its bank."""

    options: Options
    bank: Bank
    params: Sequence[Param]
    exercises: Floats
    concepts: Floats


@dataclass(frozen=True)
class InteractionQuery:
    """A question about students, given their vectors."""

    vectors: Vectors
    """Every student asked about, but only the exercises and concepts in added."""
    added: Bank
    """Only what is new to the model; see Bank.extend."""
    pairs: Pairs
    grid: Indexes
    """Asks for every student's logit on each of these exercises."""
    concepts: Indexes
    """Asks for every student's ability on each of these concepts."""


@dataclass(frozen=True)
class Logits:
    """A logit per pair, students x grid and, if the model has them, students x concepts."""

    pairs: ArrayLike
    grid: ArrayLike
    abilities: ArrayLike | None = None


class InteractionScorer(ABC):
    """A loaded model."""

    @abstractmethod
    def score(self, query: InteractionQuery) -> Logits:
        """Answer a query."""

    def explain(self, exercise: int, query: InteractionQuery, shifts: Floats) -> Report:
        """Report on an exercise and on the query's student, if any, whose offset on each tag is in shifts."""
        raise UnsupportedError("this model cannot explain an exercise")


class Interaction(ABC):
    """An interaction function with its own backward pass. With PyTorch, use cogdiag.torch instead."""

    description: Description

    @abstractmethod
    def init(self, request: InitRequest) -> Sequence[Param]:
        """Return the parameters at their starting values."""

    @abstractmethod
    def step(self, request: StepRequest) -> Step:
        """Return the loss on some answers, and its gradients."""

    @abstractmethod
    def load(self, model: InteractionModel) -> InteractionScorer:
        """Prepare a trained model for scoring."""
