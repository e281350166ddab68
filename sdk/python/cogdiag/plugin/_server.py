"""The plugin's process: go-plugin's handshake, the gRPC server, and an exit that follows the host's."""

import contextlib
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NoReturn, TypeVar

import grpc
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from google.protobuf.wrappers_pb2 import Int32Value

from . import _fit, _wire
from . import plugin_pb2 as pb
from ._services import EstimatorService, InteractionService, TextService
from ._status import status_of
from .cancellation import call_is_active
from .estimator import Estimator
from .interaction import Interaction
from .text import Text

PROTOCOL_VERSION: int = pb.PROTOCOL_VERSION

_INTERFACES = {"interaction": Interaction, "estimator": Estimator, "text": Text}
_SERVER_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    # A fixed window lets a whole training step through, without the pings that measure bandwidth.
    ("grpc.http2.lookahead_bytes", 64 << 20),
    ("grpc.http2.bdp_probe", 0),
]
# A health check's reply is one field, numbered 1, in which 1 means serving. This message has the same bytes, and spares
# every plugin a package that ties the versions of grpcio and protobuf together.
_SERVING = Int32Value(value=1)

_Handler = TypeVar("_Handler", bound=Callable[..., Any])


def serve(*implementations: Interaction | Estimator | Text) -> None:
    """Answer the host's calls until it stops the plugin or dies."""
    if multiprocessing.current_process().name == _fit.PROCESS_NAME:
        return  # A fit's process imports the main script again.
    if os.environ.get("COGDIAG_PLUGIN") != "cognitive-diagnosis":
        sys.exit("This is a plugin, which cogdiag starts by itself. Put it beside cogdiag, or in its --plugin-dir.")
    # One worker, so that an author's code never runs on two threads.
    server = grpc.server(ThreadPoolExecutor(1), _handlers(implementations), options=_SERVER_OPTIONS)
    socket = os.path.join(os.environ["PLUGIN_UNIX_SOCKET_DIR"], "plugin")
    server.add_insecure_port(f"unix:{socket}")

    # Standard input becomes ours alone: a stray input() then fails, where it would wait for ever.
    host_pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: _exit())
    server.start()
    # The first line end closes whatever an import has printed.
    print(f"\n1|{PROTOCOL_VERSION}|unix|{socket}|grpc", file=sys.__stdout__, flush=True)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    while os.read(host_pipe, 4096):
        pass
    _exit()


def _exit() -> NoReturn:
    """End the plugin with its fits and other children, whatever they are doing."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)


def _interface_of(implementation: object) -> str:
    for name, interface in _INTERFACES.items():
        if isinstance(implementation, interface):
            return name
    raise TypeError(f"serve takes instances of Interaction, Estimator or Text, not {implementation!r}")


def _handlers(implementations: Sequence[Interaction | Estimator | Text]) -> list[grpc.GenericRpcHandler]:
    models: dict[str, dict[str, Any]] = {name: {} for name in _INTERFACES}
    descriptions = pb.Descriptions()
    for implementation in implementations:
        interface = _interface_of(implementation)
        models[interface][implementation.description.name] = implementation
        descriptions.models.append(_wire.encode_description(implementation.description, interface))

    estimators = EstimatorService(models["estimator"])
    services = {
        "Interaction": InteractionService(models["interaction"]),
        "Estimator": estimators,
        "Text": TextService(models["text"]),
    }
    handlers = [
        _constant("cogdiag.plugin.Plugin", "Describe", descriptions),
        _constant("grpc.health.v1.Health", "Check", _SERVING),
    ]
    for name, service in services.items():
        declared = pb.DESCRIPTOR.services_by_name[name]
        methods = {}
        for method in declared.methods:
            if method.server_streaming:
                methods[method.name] = _streamed_fit(estimators)
            else:
                methods[method.name] = _unary(getattr(service, method.name.lower()), GetMessageClass(method.input_type))
        handlers.append(grpc.method_handlers_generic_handler(declared.full_name, methods))
    return handlers


def _off_the_worker(handler: _Handler) -> _Handler:
    """Give a handler threads of its own, so that it neither waits for the author's code nor holds it up."""
    handler.experimental_thread_pool = ThreadPoolExecutor()  # type: ignore[attr-defined]
    return handler


def _constant(service: str, method: str, reply: Message) -> grpc.GenericRpcHandler:
    answer = _off_the_worker(lambda *_: reply.SerializeToString())
    return grpc.method_handlers_generic_handler(service, {method: grpc.unary_unary_rpc_method_handler(answer)})


def _abort(context: grpc.ServicerContext, error: BaseException) -> NoReturn:
    status = status_of(error)
    if status.field:
        context.set_trailing_metadata((("field-bin", status.field.encode()),))
    context.abort(status.code, status.message)


def _unary(method: Callable[[Any], Message], request_type: type[Message]) -> "grpc.RpcMethodHandler[Any, Any]":
    def handle(request: bytes, context: grpc.ServicerContext) -> bytes:
        call_is_active.set(context.is_active)
        try:
            return method(request_type.FromString(request)).SerializeToString()
        except BaseException as error:  # Also the SystemExit of a script that was made into a plugin.
            _abort(context, error)

    return grpc.unary_unary_rpc_method_handler(handle)


def _streamed_fit(estimators: EstimatorService) -> "grpc.RpcMethodHandler[Any, Any]":
    def handle(request: pb.FitRequest, context: grpc.ServicerContext) -> Iterator[bytes]:
        try:
            yield from _fit.run(estimators.model(request.model), request, context.add_callback)
        except Exception as error:
            _abort(context, error)

    return grpc.unary_stream_rpc_method_handler(_off_the_worker(handle), pb.FitRequest.FromString)
