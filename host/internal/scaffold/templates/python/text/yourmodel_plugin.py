"""A text provider: it turns the text of exercises and concepts into vectors."""

import zlib

import numpy as np

from cogdiag.plugin import Description, Floats, Option, Profile, Provider, ProviderInfo, Text, serve


class Source(Text):
    description = Description(
        "yourmodel",
        "Counts a text's words in hashed buckets.",
        options=[Option("width", 256, "length of a vector", min=8, max=8192)],
    )

    def open(self, profile: Profile) -> Provider:
        """Load your model here: the provider is cached."""
        return Words(profile.settings["width"])


class Words(Provider):
    def __init__(self, width: int) -> None:
        self.info = ProviderInfo("yourmodel-words", width, cheap=True)

    def embed(self, texts: list[str]) -> Floats:
        """Return a row per text. The sdk scales each to length 1."""
        vectors = np.zeros((len(texts), self.info.width), np.float32)
        for row, text in enumerate(texts):
            for word in text.lower().split():
                vectors[row, zlib.crc32(word.encode()) % self.info.width] += 1
        return vectors


def main() -> None:
    serve(Source())
