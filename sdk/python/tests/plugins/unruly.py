#!/usr/bin/env python3
"""Models that behave as research scripts do, served with no main guard."""

import os
import signal
import sys
import time

import numpy as np
from tqdm import tqdm

from cogdiag import plugin

print("importing, with no line end", end="", flush=True)

ACTS = ("chatter", "raise", "exit", "crash", "ask", "refuse", "essay")


def misbehave(act):
    match act:
        case "chatter":
            print("x" * 200_000, '\n{"@message": 5}\n1|9|unix|/nowhere|grpc')
            os.write(1, b"\xff\x1b[2J" * 1000)
            list(tqdm(range(100), mininterval=0))
        case "raise":
            return {}["missing"]
        case "exit":
            sys.exit("the script gave up")
        case "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        case "ask":
            input("Continue? ")
        case "refuse":
            raise plugin.InvalidError("it is not for schools; choose another", field="in_fit")
        case "essay":
            raise ValueError("题" * 100_000 + "\udc80")
    return None


class Unruly(plugin.Estimator, plugin.Scorer):
    description = plugin.Description(
        "unruly",
        "Predicts one half, noisily.",
        options=[
            plugin.Option("in_fit", "chatter", "what a fit does", choices=ACTS),
            plugin.Option("in_load", "chatter", "what a load does", choices=ACTS),
            plugin.Option("flag", False, "a flag"),
            plugin.Option("rate", 1e-3, "a float", min=0),
            plugin.Option("sizes", (4, 2), "some integers"),
        ],
        capabilities=plugin.INDUCTIVE,
    )

    def fit(self, request):
        misbehave(request.options["in_fit"])
        request.progress("waiting", os.getpid(), 0)
        while request.cohort.students > 10_000:
            time.sleep(0.01)
        report = plugin.Report(
            figures={"answers": np.int64(len(request.cohort.score))},
            tables=[plugin.Table("Sizes", "layer", ["width"], {"first": np.float32([4])})],
            findings=[repr([request.options[name] for name in ("flag", "rate", "sizes")])],
        )
        arrays = {"cube": np.arange(24).reshape(2, 3, 4), "scalar": np.array(0.5), "none": np.empty((0, 3))}
        return plugin.Fit(plugin.State(arrays, {"name": "题"}), report)

    def load(self, model):
        misbehave(model.options["in_load"])
        arrays = model.state.arrays
        assert (arrays["cube"][1, 2, 3], arrays["scalar"].shape, arrays["none"].shape) == (23, (), (0, 3))
        assert model.state.json == {"name": "题"}
        return self

    def score(self, query):
        return plugin.Scores([0.5] * len(query.pairs), np.full((query.cohort.students, len(query.grid)), 0.5))


class Dots(plugin.Interaction):
    description = plugin.Description(
        "dots", "Dot products, with a backward pass by hand.", capabilities=plugin.INDUCTIVE
    )

    def init(self, request):
        return [plugin.Param("bias", np.zeros((1, 1)))]

    def step(self, request):
        pairs, vectors, weights = request.pairs, request.vectors, request.weights / request.weights.sum()
        students, exercises = vectors.students[pairs.student], vectors.exercises[pairs.exercise]
        logits = (students * exercises).sum(1) + request.params[0].value[0] + request.shifts
        slopes = weights * (1 / (1 + np.exp(-logits)) - request.scores)
        gradients = plugin.Vectors(*map(np.zeros_like, (vectors.students, vectors.exercises, vectors.concepts)))
        np.add.at(gradients.students, pairs.student, slopes[:, None] * exercises)
        np.add.at(gradients.exercises, pairs.exercise, slopes[:, None] * students)
        loss = weights @ (np.logaddexp(0, logits) - logits * request.scores)
        return plugin.Step(loss, [[[slopes.sum()]]], gradients, slopes)

    def load(self, model):
        return LoadedDots(model)


class LoadedDots(plugin.InteractionScorer):
    def __init__(self, model):
        self.model = model

    def score(self, query):
        exercises = np.array([*self.model.exercises, *query.vectors.exercises])
        logits = query.vectors.students @ exercises.T + self.model.params[0].value
        return plugin.Logits(logits[query.pairs.student, query.pairs.exercise], logits[:, query.grid])


class Stuck(plugin.Text):
    description = plugin.Description("stuck", "Never opens.")

    def open(self, profile):
        while profile.key:
            plugin.raise_if_cancelled()
            time.sleep(0.01)
        return Lengths()


class Lengths(plugin.Provider):
    info = plugin.ProviderInfo("lengths", 2)

    def embed(self, texts):
        return [[1, len(text)] for text in texts]


plugin.serve(Unruly(), Dots(), Stuck())
