"""Write a cogdiag plugin with NumPy arrays.

Subclass one of three interfaces, and hand an instance to serve:

    Interaction   predicts answers from the fusion core's vectors; cogdiag.torch makes one from a forward pass
    Estimator     a whole model with its own fitting
    Text          embeds text and, if it can, completes prompts

The host owns parameters, optimiser and storage, and may kill a plugin between any two calls. What load returns is
cached, and rebuilt when needed. The same request must always give the same result.

Calls come one at a time, and each fit has a process of its own, so no code needs to be thread-safe. Students,
exercises and concepts are indexes from 0. Arrays in a request are read-only; those in a reply may be of any numeric
type, and travel as float32. Raise InvalidError for what a user can correct.
"""

from ._server import PROTOCOL_VERSION, serve
from .bank import Bank, Floats, Indexes, Lists, Pairs, Strategy
from .cancellation import raise_if_cancelled
from .description import INDUCTIVE, Capabilities, Description, Limits, Option, Options
from .errors import InvalidError, UnavailableError, UnsupportedError
from .estimator import Cohort, Estimator, EstimatorModel, Fit, FitRequest, Query, Scorer, Scores, State
from .interaction import (
    Axis,
    InitRequest,
    Interaction,
    InteractionModel,
    InteractionQuery,
    InteractionScorer,
    Logits,
    Param,
    Step,
    StepRequest,
    Vectors,
)
from .report import Report, Table
from .text import Profile, Provider, ProviderInfo, Text

__all__ = [
    "INDUCTIVE",
    "PROTOCOL_VERSION",
    "Axis",
    "Bank",
    "Capabilities",
    "Cohort",
    "Description",
    "Estimator",
    "EstimatorModel",
    "Fit",
    "FitRequest",
    "Floats",
    "Indexes",
    "InitRequest",
    "Interaction",
    "InteractionModel",
    "InteractionQuery",
    "InteractionScorer",
    "InvalidError",
    "Limits",
    "Lists",
    "Logits",
    "Option",
    "Options",
    "Pairs",
    "Param",
    "Profile",
    "Provider",
    "ProviderInfo",
    "Query",
    "Report",
    "Scorer",
    "Scores",
    "State",
    "Step",
    "StepRequest",
    "Strategy",
    "Table",
    "Text",
    "UnavailableError",
    "UnsupportedError",
    "Vectors",
    "raise_if_cancelled",
    "serve",
]
