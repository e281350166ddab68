"""Write an interaction function as a PyTorch module.

    class Dots(nn.Module):
        def __init__(self, setup: Setup) -> None:
            super().__init__()
            self.ease = nn.Linear(setup.width, 1)

        def forward(self, batch: Batch) -> Tensor:
            return (batch.students * batch.exercises).sum(1) + self.ease(batch.exercises)[:, 0]

    serve(TorchInteraction(Dots, Description("dots", "Dot products.", capabilities=INDUCTIVE)))

forward returns a logit per pair. It may return a second tensor with a logit for each tag, as a list or as
pairs x concepts, which asks each concept to predict the answer by itself. An optional method
abilities(students, concepts) takes their vectors and returns students x concepts, in logits.

The sdk does the rest: the host's shifts, both losses, gradients, seeds, train and eval mode, and zero rows for
newcomers. The host trains and stores the parameters, and nothing else of the module.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from . import plugin
from .plugin import Axis, Bank, Description, Floats, Indexes, Options, Pairs, Param
from .plugin.bank import stack

__all__ = ["Batch", "PositiveLinear", "Setup", "TorchInteraction", "offsets", "parameter"]

_USUAL_PAIRS = 8192
_TRAINING = "_cogdiag_training"
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Setup:
    """What a module is built from."""

    width: int
    """The length of every vector."""
    concepts: int
    """How many there are in training. A module whose layers depend on it cannot take new concepts."""
    options: Options


def parameter(
    value: Tensor, *, min: float = -math.inf, max: float = math.inf, lr_scale: float = 1, decay: bool = True
) -> nn.Parameter:
    """Return a parameter that the host keeps within bounds, or trains faster or without decay. Others need no mark."""
    marked = nn.Parameter(value)
    setattr(marked, _TRAINING, {"min": min, "max": max, "lr_scale": lr_scale, "decay": decay})
    return marked


def offsets(axis: Axis, *shape: int, lr_scale: float = 1, decay: bool = True) -> nn.Parameter:
    """Return a parameter with a row of this shape for each concept, exercise or tag.

    Rows start at zero, and a newcomer's is zero, so add them to a shared part. Index them with Batch.tag_concept,
    Batch.exercise or Batch.tag_entry.
    """
    marked = nn.Parameter(torch.zeros(0, *shape))
    setattr(marked, _TRAINING, {"axis": axis, "lr_scale": lr_scale, "decay": decay})
    return marked


class PositiveLinear(nn.Linear):
    """A linear layer that uses the size of each weight, so that more mastery never lowers a prediction."""

    def forward(self, input: Tensor) -> Tensor:
        """Apply the layer."""
        return nn.functional.linear(input, self.weight.abs(), self.bias)


@dataclass(frozen=True)
class _Inputs:
    """What all the batches of one call share."""

    bank: Bank
    students: Tensor
    exercises: Tensor
    concepts: Tensor
    progress: float


class Batch:
    """Some pairs of a student and an exercise. Each tensor is computed when first read.

    The tag_ tensors list every tag of every pair. A function that reads them, and not q, costs the same however many
    concepts there are.
    """

    def __init__(self, inputs: _Inputs, student: Indexes, exercise: Indexes) -> None:
        self._inputs = inputs
        self._student = _long(student)
        self.exercise = _long(exercise)
        """Each pair's row in offsets("exercise")."""
        self.concepts = inputs.concepts
        """concepts x width: every concept's vector."""
        self.progress = inputs.progress
        """The share of training that is done, and 1 afterwards."""

    def __len__(self) -> int:
        return len(self.exercise)

    @cached_property
    def students(self) -> Tensor:
        """pairs x width: each pair's student."""
        return self._inputs.students.index_select(0, self._student)

    @cached_property
    def exercises(self) -> Tensor:
        """pairs x width: each pair's exercise."""
        return self._inputs.exercises.index_select(0, self.exercise)

    @cached_property
    def q(self) -> Tensor:
        """pairs x concepts: each pair's row of the Q-matrix."""
        q = torch.zeros(len(self), len(self.concepts))
        q[self.tag_pair, self.tag_concept] = 1
        return q

    @cached_property
    def _entries(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        return self._inputs.bank.tags.entries(self.exercise.numpy())

    @cached_property
    def tag_pair(self) -> Tensor:
        """Each tag's pair."""
        return _long(self._entries[0])

    @cached_property
    def tag_entry(self) -> Tensor:
        """Each tag's row in offsets("tag")."""
        return _long(self._entries[1])

    @cached_property
    def tag_concept(self) -> Tensor:
        """Each tag's concept."""
        return _long(self._inputs.bank.tags.index[self._entries[1]])

    @cached_property
    def tag_share(self) -> Tensor:
        """One over the number of tags on each tag's exercise."""
        return 1 / self.tag_pair.bincount()[self.tag_pair]

    def mean_over_tags(self, values: Tensor) -> Tensor:
        """Average a value or a row per tag into one per pair."""
        shares = self.tag_share.view(-1, *[1] * (values.dim() - 1))
        return values.new_zeros(len(self), *values.shape[1:]).index_add(0, self.tag_pair, values * shares)


def _long(indexes: NDArray[np.integer[Any]]) -> Tensor:
    return torch.from_numpy(indexes.astype(np.int64))


def _tensor(values: Floats) -> Tensor:
    return torch.from_numpy(values.copy())


def _rows(axis: Axis, bank: Bank) -> int:
    return {"concept": len(bank.concepts), "exercise": len(bank.tags), "tag": len(bank.tags.index)}[axis]


class _Network(nn.Module):
    """An author's module, run with the host's parameters in place of its own."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module
        self.trained = {name: value for name, value in module.named_parameters() if value.requires_grad}

    def starting_params(self, bank: Bank) -> Iterator[Param]:
        for name, value in self.trained.items():
            training: dict[str, Any] = getattr(value, _TRAINING, {"decay": True})
            if axis := training.get("axis"):
                yield Param(name, np.zeros((_rows(axis, bank), value.shape[1:].numel()), np.float32), **training)
            else:
                yield Param(name, torch.atleast_2d(value.detach()).flatten(1).numpy(), **training)

    def tensors(self, params: Sequence[Param], bank: Bank) -> dict[str, Tensor]:
        """Give each parameter its shape, and rows of zeros for the newcomers in bank."""
        stale = plugin.UnsupportedError(
            "the module's parameters are not those that the model was trained with; "
            "train again, and raise state_version when you change them"
        )
        if {param.name for param in params} != self.trained.keys():
            raise stale
        tensors = {}
        for param in params:
            value, shape = param.value, self.trained[param.name].shape
            if param.axis:
                shape = torch.Size([_rows(param.axis, bank), *shape[1:]])
                value = stack(value, np.zeros((shape[0] - len(value), value.shape[1]), np.float32))
            if value.size != shape.numel():
                raise stale
            tensors[param.name] = _tensor(value).view(shape)
        return tensors

    def call(self, tensors: dict[str, Tensor], work: Callable[[], _Result], *, training: bool) -> _Result:
        """Do work that runs the module, and refuse a module that learns anything on the side."""
        if self.module.training != training:
            self.module.train(training)
        buffers = dict(self.module.named_buffers())
        state = {f"module.{name}": value for name, value in tensors.items()}
        state |= {f"module.{name}": value.clone() for name, value in buffers.items()}
        result: _Result = functional_call(self, state, work)
        for name, value in buffers.items():
            if not torch.equal(value, state[f"module.{name}"]):
                raise plugin.UnsupportedError(
                    f"the module changes its buffer {name}, but only parameters are stored; "
                    "keep no running statistics, and use LayerNorm in place of BatchNorm"
                )
        return result

    def forward(self, work: Callable[[], _Result]) -> _Result:
        return work()

    def logits(self, batch: Batch) -> tuple[Tensor, Tensor | None]:
        """Return a logit per pair and, if the module gives them, one per tag."""
        output = self.module(batch)
        pairs, tags = output if isinstance(output, tuple) else (output, None)
        if tags is not None:
            dense = tags.shape == (len(batch), len(batch.concepts))
            tags = tags[batch.tag_pair, batch.tag_concept] if dense else _one_each(tags, len(batch.tag_pair), "tag")
        return _one_each(pairs, len(batch), "pair"), tags


def _one_each(logits: Tensor, count: int, what: str) -> Tensor:
    if logits.numel() != count:
        shape = tuple(logits.shape)
        raise ValueError(f"forward returned the shape {shape} for {count} {what}s; give one logit a {what}")
    return logits.reshape(count)


class TorchInteraction(plugin.Interaction):
    """The Interaction that trains and scores the module that build returns. build is usually the module's class."""

    def __init__(self, build: Callable[[Setup], nn.Module], description: Description) -> None:
        self.description = description
        self._build = build
        self._block = description.limits.max_pairs or _USUAL_PAIRS
        self._template = lru_cache(maxsize=8)(self._new_template)
        # PyTorch's sums depend on how it splits them among threads, and a model's bits must not.
        torch.set_num_threads(1)

    def _new_template(self, width: int, concepts: int, /, **options: object) -> _Network:
        # A fixed seed makes what the host does not store, such as a random buffer, the same in every process.
        torch.default_generator.manual_seed(0)
        return _Network(self._build(Setup(width, concepts, options)))

    def init(self, request: plugin.InitRequest) -> list[Param]:
        """Return the parameters of a module built under the request's seed."""
        torch.default_generator.manual_seed(request.seed)
        module = self._build(Setup(request.width, len(request.bank.concepts), request.options))
        return list(_Network(module).starting_params(request.bank))

    def step(self, request: plugin.StepRequest) -> plugin.Step:
        """Run the module forward and backward, a block of pairs at a time."""
        concepts, width = request.vectors.concepts.shape
        network = self._template(width, concepts, **request.options)
        tensors = network.tensors(request.params, request.bank)
        vectors = [_tensor(values) for values in vars(request.vectors).values()]
        shifts, scores, weights = _tensor(request.shifts), _tensor(request.scores), _tensor(request.weights)
        weights /= weights.sum().clamp(min=torch.finfo().tiny)
        for leaf in shifts, *vectors, *tensors.values():
            leaf.requires_grad_().grad = torch.zeros_like(leaf)
        inputs = _Inputs(request.bank, vectors[0], vectors[1], vectors[2], request.progress)

        def learn(block: slice, batch: Batch) -> float:
            pairs, tags = network.logits(batch)
            score, weight = scores[block], weights[block]
            loss = cross_entropy(pairs + shifts[block], score, weight, reduction="sum")
            if tags is not None and request.tag_weight:
                tag_weights = request.tag_weight * weight[batch.tag_pair] * batch.tag_share
                loss = loss + cross_entropy(tags, score[batch.tag_pair], tag_weights, reduction="sum")
            torch.autograd.backward(loss)
            return loss.item()

        torch.default_generator.manual_seed(request.seed)
        batches = _batches(inputs, request.pairs, self._block)
        loss = network.call(tensors, lambda: sum(learn(*each) for each in batches), training=True)
        return plugin.Step(
            loss,
            [_gradient(tensors[param.name]).reshape(param.value.shape) for param in request.params],
            plugin.Vectors(*map(_gradient, vectors)),
            _gradient(shifts),
        )

    def load(self, model: plugin.InteractionModel) -> plugin.InteractionScorer:
        """Prepare a trained model for scoring."""
        concepts, width = model.concepts.shape
        return _Scorer(self._template(width, concepts, **model.options), model, self._block)


def _gradient(leaf: Tensor) -> Floats:
    return np.asarray(leaf.grad)


def _batches(inputs: _Inputs, pairs: Pairs, size: int) -> Iterator[tuple[slice, Batch]]:
    for start in range(0, len(pairs), size):
        plugin.raise_if_cancelled()
        block = slice(start, start + size)
        yield block, Batch(inputs, pairs.student[block], pairs.exercise[block])


class _Scorer(plugin.InteractionScorer):
    def __init__(self, network: _Network, model: plugin.InteractionModel, block: int) -> None:
        self._network, self._model, self._block = network, model, block
        self._known = self._bind(model.bank, model.exercises, model.concepts)

    def _bind(self, bank: Bank, exercises: Floats, concepts: Floats) -> tuple[dict[str, Tensor], _Inputs]:
        inputs = _Inputs(bank, torch.empty(0), _tensor(exercises), _tensor(concepts), progress=1)
        return self._network.tensors(self._model.params, bank), inputs

    def score(self, query: plugin.InteractionQuery) -> plugin.Logits:
        model, new = self._model, query.vectors
        tensors, inputs = self._known
        bank = model.bank.extend(query.added)
        if bank is not model.bank:
            exercises = stack(model.exercises, new.exercises)
            concepts = stack(model.concepts, new.concepts)
            tensors, inputs = self._bind(bank, exercises, concepts)
        inputs = replace(inputs, students=_tensor(new.students))
        students = len(new.students)

        def answer() -> plugin.Logits:
            grid = self._logits(inputs, Pairs.of_grid(students, query.grid)).reshape(students, len(query.grid))
            return plugin.Logits(self._logits(inputs, query.pairs), grid, self._abilities(inputs, query.concepts))

        with torch.no_grad():
            return self._network.call(tensors, answer, training=False)

    def _logits(self, inputs: _Inputs, pairs: Pairs) -> Floats:
        logits = np.empty(len(pairs), np.float32)
        for block, batch in _batches(inputs, pairs, self._block):
            logits[block] = self._network.logits(batch)[0].numpy()
        return logits

    def _abilities(self, inputs: _Inputs, concepts: Indexes) -> Tensor | None:
        abilities = getattr(self._network.module, "abilities", None)
        if abilities is None or not len(concepts) or not len(inputs.students):
            return None
        blocks = inputs.students.split(max(self._block // len(inputs.concepts), 1))
        return torch.cat([abilities(students, inputs.concepts)[:, _long(concepts)] for students in blocks])
