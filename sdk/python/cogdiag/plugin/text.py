"""A source of embeddings. It is given exercise and concept text only, never anything about students."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass, field

from numpy.typing import ArrayLike

from .description import Description, Options
from .errors import UnsupportedError


@dataclass(frozen=True)
class Profile:
    """Which model to use, and the provider's secret, which must reach no log, error or file."""

    settings: Options
    key: str = field(repr=False)


@dataclass(frozen=True)
class ProviderInfo:
    """Describes an opened profile. identity names the model, and holds no address or secret."""

    identity: str
    width: int
    _: KW_ONLY
    max_texts: int = 0
    """The most that one call should carry. Zero means no limit."""
    max_runes: int = 0
    """The most characters of a text that are read. Zero means no limit."""
    cheap: bool = False
    """Embedding a text again is faster than reading it from a cache."""


class Provider(ABC):
    """An opened profile."""

    info: ProviderInfo

    @abstractmethod
    def embed(self, texts: list[str]) -> ArrayLike:
        """Return a row per text. The sdk leaves out blank texts, and scales each row to length 1."""

    def complete(self, system: str, user: str) -> str:
        """Return a chat model's reply."""
        raise UnsupportedError(f"provider {self.info.identity} has no chat model")


class Text(ABC):
    """Opens the provider that a profile names."""

    description: Description

    @abstractmethod
    def open(self, profile: Profile) -> Provider:
        """Prepare a provider. It is cached, so load a model here."""
