"""Converts between the protocol's messages and the plain types. The host checks every reply's shape and range."""

import json
import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from . import plugin_pb2 as pb
from .bank import Bank, Floats, Indexes, Lists, Pairs, Strategy
from .description import Description, Option, Options, Value
from .estimator import Cohort, Query, State
from .interaction import Axis, InteractionQuery, Param, Vectors
from .report import Report

_PARSERS: dict[str, Callable[[str], Value]] = {
    "bool": lambda text: text.lower() in ("1", "t", "true"),
    "int": int,
    "float": float,
    "ints": lambda text: tuple(map(int, text.split(","))),
}


def _kind(option: Option) -> str:
    match option.default:
        case bool():
            return "bool"
        case int():
            return "int"
        case float():
            return "float"
        case str():
            if option.choices:
                return "choice"
            return "file" if option.file else "text"
        case _:
            return "ints"


def _spell(value: Value) -> str:
    match value:
        case bool():
            return str(value).lower()
        case int() | float() | str():
            return str(value)
        case _:
            return ",".join(map(str, value))


def _encode_option(option: Option) -> pb.Option:
    message = pb.Option(
        name=option.name, kind=_kind(option), default=_spell(option.default), help=option.help, choices=option.choices
    )
    if option.min is not None or option.max is not None:
        message.min = -sys.float_info.max if option.min is None else option.min
        message.max = sys.float_info.max if option.max is None else option.max
    return message


def encode_description(description: Description, interface: str) -> pb.Description:
    return pb.Description(
        name=description.name,
        interface=interface,
        summary=description.summary,
        options=map(_encode_option, description.options),
        capabilities=asdict(description.capabilities),
        limits=asdict(description.limits),
        state_version=description.state_version,
        host_defaults={name: _spell(value) for name, value in description.host_defaults.items()},
    )


def options(given: Mapping[str, str], description: Description) -> Options:
    # A model that was stored before an option was declared gets its default.
    return {
        option.name: _PARSERS.get(_kind(option), str)(given.get(option.name, _spell(option.default)))
        for option in description.options
    }


def floats(data: bytes) -> Floats:
    return np.frombuffer(data, np.float32)


def indexes(data: bytes) -> Indexes:
    return np.frombuffer(data, np.int32)


def encode_floats(values: ArrayLike) -> bytes:
    return np.asarray(values, np.float32).tobytes()


def matrix(message: pb.Matrix) -> Floats:
    return floats(message.data).reshape(message.rows, message.cols)


def put_matrix(message: pb.Matrix, name: str, values: ArrayLike | None) -> None:
    """Fill a message in place, as handing one to a constructor would copy its data again."""
    array = np.asarray(() if values is None else values, np.float32)
    if array.ndim == 2:
        message.rows, message.cols = array.shape
        message.data = array.tobytes()
    elif array.size:
        raise ValueError(f"{name} has the shape {array.shape}; give it two dimensions")


def lists(message: pb.Lists) -> Lists:
    return Lists(indexes(message.start or bytes(4)), indexes(message.index))


def pairs(message: pb.Pairs) -> Pairs:
    return Pairs(indexes(message.student), indexes(message.exercise))


def bank(message: pb.Bank) -> Bank:
    tags = lists(message.tags)
    strategies: dict[int, list[Strategy]] = {}
    for strategy in message.strategies:
        strategies.setdefault(strategy.exercise, []).append(Strategy(strategy.name, indexes(strategy.concepts)))
    return Bank(
        concepts=message.concepts[:],
        exercises=message.exercises[:],
        tags=tags,
        subjective=np.frombuffer(message.subjective or bytes(len(tags)), np.bool_),
        strategies=strategies,
        known_concepts=message.known_concepts,
        known_exercises=message.known_exercises,
        exercise_text=matrix(message.exercise_text),
        concept_text=matrix(message.concept_text),
    )


def param(message: pb.Param) -> Param:
    return Param(
        message.name,
        matrix(message.value),
        axis=cast(Axis, message.axis),
        min=message.min,
        max=message.max,
        lr_scale=message.lr_scale,
        decay=message.decay,
    )


def encode_param(p: Param) -> pb.Param:
    message = pb.Param(name=p.name, axis=p.axis, min=p.min, max=p.max, lr_scale=p.lr_scale, decay=p.decay)
    put_matrix(message.value, f"parameter {p.name}", p.value)
    return message


def vectors(message: pb.Vectors) -> Vectors:
    return Vectors(matrix(message.students), matrix(message.exercises), matrix(message.concepts))


def interaction_query(message: pb.InteractionQuery) -> InteractionQuery:
    return InteractionQuery(
        vectors(message.vectors),
        bank(message.added),
        pairs(message.pairs),
        indexes(message.grid),
        indexes(message.concepts),
    )


def cohort(message: pb.Cohort) -> Cohort:
    answered = pairs(message.pairs)
    time = np.frombuffer(message.time or bytes(8 * len(answered)), np.int64)
    return Cohort(
        students=message.students,
        student_keys=message.student_keys[:],
        student=answered.student,
        exercise=answered.exercise,
        score=floats(message.score),
        time=time,
        order=indexes(message.order),
    )


def query(message: pb.Query) -> Query:
    asked = pairs(message.pairs)
    times = np.frombuffer(message.pair_times or bytes(8 * len(asked)), np.int64)
    return Query(
        cohort(message.cohort),
        bank(message.added),
        asked,
        indexes(message.grid),
        indexes(message.concepts),
        lists(message.samples),
        as_of=message.as_of,
        pair_times=np.where(times == 0, np.int64(message.as_of), times),
        every_step=message.every_step,
        own_prior=message.own_prior,
    )


def encode_state(state: State) -> pb.State:
    """The protocol has only matrices, so each array travels as one row and its shape goes in the JSON."""
    shapes = {name: np.shape(array) for name, array in state.arrays.items()}
    document = json.dumps({"shapes": shapes, "value": state.json}, sort_keys=True, allow_nan=False)
    message = pb.State(json=document.encode())
    for name, array in state.arrays.items():
        put_matrix(message.arrays[name], name, np.asarray(array).reshape(1, -1))
    return message


def state(message: pb.State) -> State:
    document: dict[str, Any] = json.loads(message.json)
    arrays = {name: matrix(message.arrays[name]).reshape(shape) for name, shape in document["shapes"].items()}
    return State(arrays, document["value"])


def encode_report(report: Report) -> pb.Report:
    message = pb.Report(findings=report.findings, warnings=report.warnings)
    for name, value in report.figures.items():
        message.figures.add(name=name, value=value)
    for table in report.tables:
        rows = [pb.Row(label=label, values=values) for label, values in table.rows.items()]
        message.tables.add(name=table.name, label=table.label, columns=table.columns, rows=rows)
    return message
