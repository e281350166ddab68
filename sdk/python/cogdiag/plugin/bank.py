"""Exercises, concepts, and the containers that index them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Indexes: TypeAlias = NDArray[np.int32]


def stack(top: Floats, bottom: Floats) -> Floats:
    """Join the rows of two matrices, of which one without rows may have any width."""
    if len(top) and len(bottom):
        return np.concatenate([top, bottom])
    return bottom if len(bottom) else top


@dataclass(frozen=True)
class Lists:
    """A list of indexes per row: row i is index[start[i]:start[i + 1]]."""

    start: Indexes
    index: Indexes

    def __len__(self) -> int:
        return len(self.start) - 1

    def __getitem__(self, row: int) -> Indexes:
        return self.index[self.start[row] : self.start[row + 1]]

    def entries(self, rows: Indexes) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """List the entries of some rows: for each, its row's position in rows, and its own in index."""
        first = self.start[rows]
        count = self.start[rows + 1] - first
        owner = np.arange(len(rows)).repeat(count)
        return owner, (first - (count.cumsum() - count))[owner] + np.arange(len(owner))


@dataclass(frozen=True)
class Pairs:
    """Students with exercises, in parallel arrays."""

    student: Indexes
    exercise: Indexes

    def __len__(self) -> int:
        return len(self.student)

    @staticmethod
    def of_grid(students: int, exercises: Indexes) -> "Pairs":
        """List the cells of a students x exercises grid, row by row."""
        return Pairs(np.arange(students, dtype=np.int32).repeat(len(exercises)), np.tile(exercises, students))


@dataclass(frozen=True)
class Strategy:
    """One way to solve an exercise. Its concepts are among the exercise's tags."""

    name: str
    concepts: Indexes


@dataclass(frozen=True)
class Bank:
    """The exercises and concepts, in the model's order. Those that training did not see come last."""

    concepts: Sequence[str]
    """The ids. Untagged exercises share a hidden concept whose id is empty."""
    exercises: Sequence[str]
    """The ids. They are left out in a training step, so count exercises with len(tags)."""
    tags: Lists
    """Each exercise's concepts in ascending order, at least one."""
    subjective: NDArray[np.bool_]
    strategies: Mapping[int, Sequence[Strategy]]
    """By exercise, for those that have any."""
    known_concepts: int
    known_exercises: int
    exercise_text: Floats
    concept_text: Floats
    """Text features, a row each. They are empty if the model reads no text, and for an Interaction."""

    def q_matrix(self) -> Floats:
        """Return exercises x concepts, with 1 for each tag."""
        q = np.zeros((len(self.tags), len(self.concepts)), np.float32)
        q[np.arange(len(q)).repeat(np.diff(self.tags.start)), self.tags.index] = 1
        return q

    def extend(self, added: "Bank") -> "Bank":
        """Return this bank followed by a query's newcomers."""
        if not added.tags and not added.concepts:
            return self
        return Bank(
            concepts=[*self.concepts, *added.concepts],
            exercises=[*self.exercises, *added.exercises],
            tags=Lists(
                np.concatenate([self.tags.start, self.tags.start[-1] + added.tags.start[1:]]),
                np.concatenate([self.tags.index, added.tags.index]),
            ),
            subjective=np.concatenate([self.subjective, added.subjective]),
            strategies={**self.strategies, **{len(self.tags) + i: ways for i, ways in added.strategies.items()}},
            known_concepts=self.known_concepts,
            known_exercises=self.known_exercises,
            exercise_text=stack(self.exercise_text, added.exercise_text),
            concept_text=stack(self.concept_text, added.concept_text),
        )
