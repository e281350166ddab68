#!/usr/bin/env python3
"""Embeds text on this machine, with any sentence-transformers model."""

from pathlib import Path

import numpy as np

from cogdiag.plugin import Description, Floats, InvalidError, Option, Profile, Provider, ProviderInfo, Text, serve


class Sentences(Text):
    description = Description(
        "sentences",
        "Embeds text on this machine with a sentence-transformers model.",
        options=[
            Option(
                "model",
                "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
                "a folder, or a name on the Hugging Face hub, which is downloaded once",
            )
        ],
    )

    def open(self, profile: Profile) -> Provider:
        try:
            return Encoder(profile.settings["model"])
        except OSError as error:
            raise InvalidError(f"cannot load it: {error}", field="model") from error


class Encoder(Provider):
    def __init__(self, name: str) -> None:
        # The import is slow, and the host also starts a plugin only to ask for its name.
        from sentence_transformers import SentenceTransformer

        self.model = SentenceTransformer(name)
        self.info = ProviderInfo(Path(name).name, width=len(self.model.encode("width")), max_texts=32)

    def embed(self, texts: list[str]) -> Floats:
        return np.asarray(self.model.encode(texts))


if __name__ == "__main__":
    serve(Sentences())
