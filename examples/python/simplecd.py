#!/usr/bin/env python3
"""The bundled simplecd model in PyTorch, parameter for parameter. Its offsets let it take new concepts."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from cogdiag.plugin import INDUCTIVE, Description, Option, serve
from cogdiag.torch import Batch, PositiveLinear, Setup, TorchInteraction, offsets

DESCRIPTION = Description(
    "torch-simplecd",
    "Mastery and difficulty are dot products with the concept's vector.",
    options=[
        Option("mlp", (16,), "widths of the positive MLP's hidden layers", min=1, max=2048),
        Option("mlp_dropout", 0.0, "dropout in the positive MLP", min=0, max=0.9),
    ],
    capabilities=INDUCTIVE,
)


class SimpleCD(nn.Module):
    def __init__(self, setup: Setup) -> None:
        super().__init__()
        widths = setup.options["mlp"]
        self.scale: float = setup.width**-0.5
        self.shared = nn.Parameter(2 * torch.rand(widths[0]))
        self.by_concept = offsets("concept", widths[0])
        self.bias = nn.Parameter(0.5 * torch.randn(widths[0]))
        self.layers = nn.ModuleList(PositiveLinear(*sides) for sides in pairwise([*widths, 1]))
        self.dropout = nn.Dropout(setup.options["mlp_dropout"])
        # Positive weights add up rather than cancel, so a wide layer needs small ones to keep tanh from saturating.
        self.gains = [2.83 / inputs**0.5 for inputs in widths[:-1]] + [8 / widths[-1] ** 0.5]

    def abilities(self, students: Tensor, concepts: Tensor) -> Tensor:
        return students @ concepts.T * self.scale

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        concepts = batch.concepts[batch.tag_concept] * self.scale
        ability = (batch.students[batch.tag_pair] * concepts).sum(1)
        difficulty = (batch.exercises[batch.tag_pair] * concepts).sum(1)
        weights = (self.shared + self.by_concept).abs()[batch.tag_concept]
        x = batch.mean_over_tags((ability.sigmoid() - difficulty.sigmoid())[:, None] * weights) + self.bias
        for layer, gain in zip(self.layers, self.gains, strict=True):
            x = layer(gain * self.dropout(x.tanh()))
        return x, ability - difficulty


if __name__ == "__main__":
    serve(TorchInteraction(SimpleCD, DESCRIPTION))
