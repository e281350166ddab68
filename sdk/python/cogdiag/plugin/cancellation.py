"""Lets a long call stop once the host no longer wants it. A fit needs none of this, as its process is killed."""

from collections.abc import Callable
from contextvars import ContextVar

from grpc import StatusCode

from ._status import StatusError

call_is_active: ContextVar[Callable[[], bool]] = ContextVar("call_is_active", default=lambda: True)


def raise_if_cancelled() -> None:
    """End the current call if the host has given up on it. Call it in every long loop outside a fit."""
    if not call_is_active.get()():
        raise StatusError(StatusCode.CANCELLED, "the call was cancelled")
