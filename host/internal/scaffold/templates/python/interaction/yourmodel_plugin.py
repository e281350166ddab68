"""An interaction function: it predicts an answer from the vectors that cogdiag's fusion core learns."""

from torch import Tensor, nn

from cogdiag.plugin import INDUCTIVE, Description, Option, serve
from cogdiag.torch import Batch, PositiveLinear, Setup, TorchInteraction

DESCRIPTION = Description(
    "yourmodel",
    "A small positive network reads how far each ability exceeds the exercise's difficulty.",
    options=[Option("hidden", 16, "width of the hidden layer", min=1, max=1024)],
    capabilities=INDUCTIVE,
    state_version=1,  # Raise it when the parameters change.
)


class Model(nn.Module):
    def __init__(self, setup: Setup) -> None:
        super().__init__()
        hidden = setup.options["hidden"]
        self.scale: float = setup.width**-0.5
        self.head = nn.Sequential(PositiveLinear(1, hidden), nn.Tanh(), PositiveLinear(hidden, 1))

    def abilities(self, students: Tensor, concepts: Tensor) -> Tensor:
        """Return students x concepts, in logits. Diagnoses report it as mastery."""
        return students @ concepts.T * self.scale

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return a logit per pair, and one per tag, which ties each ability to its own concept."""
        margins = (batch.students - batch.exercises)[batch.tag_pair]
        gaps = (margins * batch.concepts[batch.tag_concept]).sum(1) * self.scale
        return self.head(batch.mean_over_tags(gaps)[:, None]), gaps


def main() -> None:
    serve(TorchInteraction(Model, DESCRIPTION))
