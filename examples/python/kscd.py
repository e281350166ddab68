#!/usr/bin/env python3
"""KSCD (Ma et al., CIKM 2022) as an interaction function: each concept senses the whole mastery and difficulty."""

import torch
from torch import Tensor, nn

from cogdiag.plugin import Capabilities, Description, Option, serve
from cogdiag.torch import Batch, PositiveLinear, Setup, TorchInteraction


class KSCD(nn.Module):
    def __init__(self, setup: Setup) -> None:
        super().__init__()
        inputs, hidden = setup.concepts + setup.width, setup.options["hidden"]
        self.has, self.needs = PositiveLinear(inputs, hidden), PositiveLinear(inputs, hidden)
        self.verdict = PositiveLinear(hidden, 1)

    def abilities(self, students: Tensor, concepts: Tensor) -> Tensor:
        return students @ concepts.T / torch.tensor(concepts.shape[1]).sqrt()

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        ability = self.abilities(batch.students, batch.concepts)
        difficulty = self.abilities(batch.exercises, batch.concepts)
        concept = batch.concepts[batch.tag_concept]
        has = self.has(torch.cat([ability.sigmoid()[batch.tag_pair], concept], 1)).sigmoid()
        needs = self.needs(torch.cat([difficulty.sigmoid()[batch.tag_pair], concept], 1)).sigmoid()
        probability = batch.mean_over_tags(self.verdict(has - needs).sigmoid())
        return probability.logit(1e-6), ability - difficulty


if __name__ == "__main__":
    # Its layers have an input per concept, so it takes no new ones.
    takes = Capabilities(partial_credit=True, new_students=True, new_exercises=True)
    options = [Option("hidden", 32, "width of the sensing layers", min=1, max=1024)]
    description = Description("kscd", "Knowledge-sensed diagnosis.", options=options, capabilities=takes)
    serve(TorchInteraction(KSCD, description))
