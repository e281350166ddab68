"""Runs a fit in a process of its own.

Research code seeds global generators, never looks for a cancellation, and sometimes crashes the interpreter. In its own
process it can do all three while the plugin goes on scoring.
"""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection

from grpc import StatusCode

from . import _wire
from . import plugin_pb2 as pb
from ._status import StatusError, status_of
from .estimator import Estimator, FitRequest

PROCESS_NAME = "cogdiag-fit"


def run(estimator: Estimator, request: pb.FitRequest, on_end: Callable[[Callable[[], None]], bool]) -> Iterator[bytes]:
    """Yield encoded FitEvents. on_end registers a function for when the call ends, or says that it has ended."""
    context = multiprocessing.get_context("spawn")  # A process with gRPC's threads cannot fork.
    ours, theirs = context.Pipe()
    process = context.Process(target=_fit, args=(estimator, theirs), name=PROCESS_NAME)
    with ours:
        with theirs:
            process.start()
        try:
            if not on_end(process.kill):
                return
            ours.send_bytes(request.SerializeToString())
            while isinstance(event := ours.recv(), bytes):
                yield event
            if event is not None:
                raise event
        except (EOFError, ConnectionError):
            process.join(1)
            raise StatusError(
                StatusCode.INTERNAL,
                f"the fit's process died (exit code {process.exitcode}); it crashed, or ran out of memory",
            ) from None
        finally:
            process.kill()
            process.join()


def _fit(estimator: Estimator, host: Connection) -> None:
    def progress(stage: str, done: int, total: int) -> None:
        host.send(pb.FitEvent(progress=pb.Progress(stage=stage, done=done, total=total)).SerializeToString())

    outcome = None
    try:
        message = pb.FitRequest.FromString(host.recv_bytes())
        options = _wire.options(message.options, estimator.description)
        bank, cohort = _wire.bank(message.bank), _wire.cohort(message.cohort)
        fit = estimator.fit(FitRequest(options, bank, cohort, message.seed, message.threads, progress))
        encoded = pb.Fit(state=_wire.encode_state(fit.state), report=_wire.encode_report(fit.report))
        host.send(pb.FitEvent(fit=encoded).SerializeToString())
    except BaseException as error:
        outcome = status_of(error)
    sys.stdout.flush()
    host.send(outcome)
