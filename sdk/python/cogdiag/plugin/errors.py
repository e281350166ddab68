"""Failures that say who can do something about them. Any other exception is a fault in the plugin."""


class InvalidError(Exception):
    """Input that the user can correct. The message gives the cause and the remedy; field names the option at fault."""

    def __init__(self, message: str, *, field: str = "") -> None:
        super().__init__(message)
        self.field = field


class UnsupportedError(Exception):
    """Valid input that this model cannot take."""


class UnavailableError(Exception):
    """Something that the plugin depends on did not answer. A later try may work."""
