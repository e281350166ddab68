#!/usr/bin/env python3
"""An interaction that does no work, so that a call to it costs only the bridge."""

import numpy as np

from cogdiag import plugin


class Idle(plugin.Interaction, plugin.InteractionScorer):
    description = plugin.Description("idle", "Does no work.", capabilities=plugin.INDUCTIVE)

    def init(self, request: plugin.InitRequest) -> list[plugin.Param]:
        return []

    def step(self, request: plugin.StepRequest) -> plugin.Step:
        return plugin.Step(0, [param.value for param in request.params], request.vectors, request.shifts)

    def load(self, model: plugin.InteractionModel) -> plugin.InteractionScorer:
        return self

    def score(self, query: plugin.InteractionQuery) -> plugin.Logits:
        students = len(query.vectors.students)
        grid, abilities = (np.zeros((students, len(asked)), np.float32) for asked in (query.grid, query.concepts))
        return plugin.Logits(np.zeros(len(query.pairs), np.float32), grid, abilities)


if __name__ == "__main__":
    plugin.serve(Idle())
