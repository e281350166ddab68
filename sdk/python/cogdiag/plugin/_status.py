"""Turns whatever a plugin raises into one of the protocol's statuses."""

import traceback
from pathlib import Path

from grpc import StatusCode

from .errors import InvalidError, UnavailableError, UnsupportedError

_PACKAGE = Path(__file__).parents[1]
_MAX_FRAMES = 8
# A status travels in a header, and gRPC drops one of more than 8 KiB.
_MAX_MESSAGE = 600


class StatusError(Exception):
    def __init__(self, code: StatusCode, message: str, field: str = "") -> None:
        super().__init__(code, message, field)
        self.code, self.message, self.field = code, message, field


def status_of(error: BaseException) -> StatusError:
    message = _printable(str(error))
    match error:
        case StatusError():
            return error
        case InvalidError():
            return StatusError(StatusCode.INVALID_ARGUMENT, message, error.field)
        case UnsupportedError():
            return StatusError(StatusCode.UNIMPLEMENTED, message)
        case UnavailableError():
            return StatusError(StatusCode.ABORTED, message)
        case _:
            traceback.print_exception(error)
            return StatusError(StatusCode.INTERNAL, f"{type(error).__name__}: {message}{_where(error)}")


def _printable(message: str) -> str:
    return message[:_MAX_MESSAGE].encode(errors="replace").decode()


def _where(error: BaseException) -> str:
    """Fit a traceback on the one line that the user sees, innermost frame first and without the sdk's own."""
    frames = [
        f"{Path(frame.filename).resolve().name}:{frame.lineno} in {frame.name}"
        for frame in reversed(traceback.extract_tb(error.__traceback__))
        if _PACKAGE not in Path(frame.filename).parents and not _is_dispatch(frame.filename)
    ]
    if len(frames) > _MAX_FRAMES:
        frames[_MAX_FRAMES // 2 : -_MAX_FRAMES // 2] = ["..."]
    return f" (at {', from '.join(frames)})" if frames else ""


def _is_dispatch(filename: str) -> bool:
    """PyTorch puts these frames around every call of a module."""
    return filename.endswith(("torch/nn/modules/module.py", "torch/nn/utils/stateless.py", "functional_call.py"))
