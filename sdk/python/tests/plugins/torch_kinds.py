#!/usr/bin/env python3
"""Modules that use the whole of cogdiag.torch, and modules with the usual mistakes."""

import torch
from torch import nn

from cogdiag.plugin import INDUCTIVE, Description, Limits, serve
from cogdiag.torch import TorchInteraction, offsets, parameter


class Rich(nn.Module):
    def __init__(self, setup):
        super().__init__()
        self.gain = parameter(torch.tensor(0.5), min=0, max=1, lr_scale=3)
        self.by_exercise, self.by_tag, self.by_concept = offsets("exercise"), offsets("tag"), offsets("concept", 2, 3)
        self.read = nn.Sequential(nn.Dropout(0.2), nn.LayerNorm(setup.width), nn.Linear(setup.width, 1))
        self.tied, self.unused = self.read[2], nn.Conv1d(2, 2, 2)
        self.frozen = nn.Parameter(torch.randn(setup.width), requires_grad=False)
        self.register_buffer("noise", torch.randn(setup.width))

    def forward(self, batch):
        tags = self.by_tag[batch.tag_entry] + self.by_concept[batch.tag_concept].sum((1, 2))
        ability = self.read(batch.students + self.noise + self.frozen) + self.tied(batch.exercises)
        dense = batch.students @ batch.concepts.T * batch.q
        return self.gain * ability.squeeze() + self.by_exercise[batch.exercise] + batch.mean_over_tags(tags), dense


class Mistaken(nn.Module):
    def __init__(self, setup, mistake):
        super().__init__()
        self.mistake, self.norm, self.wide = mistake, nn.BatchNorm1d(setup.width), nn.Linear(setup.concepts, 1)

    def forward(self, batch):
        dots = batch.students * batch.exercises
        match self.mistake:
            case "batch-norm":
                return self.norm(dots.repeat(2, 1))[: len(batch)].sum(1)
            case "detached":
                return (batch.students.detach() * batch.exercises).sum(1)
            case "centred":
                return dots.sum(1) - dots.mean()
            case "sized":
                return self.wide(batch.students @ batch.concepts.T)
        return dots


def mistaken(mistake):
    description = Description(mistake, "Wrong.", capabilities=INDUCTIVE)
    return TorchInteraction(lambda setup: Mistaken(setup, mistake), description)


serve(
    TorchInteraction(Rich, Description("rich", "Right.", capabilities=INDUCTIVE, limits=Limits(max_pairs=100))),
    *map(mistaken, ["batch-norm", "detached", "centred", "sized", "unsummed"]),
)
