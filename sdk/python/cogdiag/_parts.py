"""Splits what is too large for one request."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar
from urllib.parse import quote

from ._connection import APIError

T = TypeVar("T")
Reply = TypeVar("Reply")

# The server takes a body of 8 MiB and a batch of 10,000 responses. Proxies often stop at a request line of 8 kB.
BODY_BYTES = 6 << 20
BATCH_RESPONSES = 10_000
FILTER_BYTES = 3000
# A server with 1 GiB of memory takes an upload of this many.
UPLOAD_RESPONSES = 1_000_000

_TOO_LARGE = ("too_many_students_sent", "too_many_students_named", "answer_too_long", "memory_too_small")


def pack(items: Iterable[T], *limits: tuple[Callable[[T], int], int]) -> list[list[T]]:
    """Cut items into runs in which each measure adds up to at most its limit. There is always one run, if empty."""
    runs: list[list[T]] = [[]]
    used = [0] * len(limits)
    for item in items:
        sizes = [measure(item) for measure, _ in limits]
        used = [before + size for before, size in zip(used, sizes, strict=True)]
        if runs[-1] and any(total > limit for total, (_, limit) in zip(used, limits, strict=True)):
            runs.append([])
            used = sizes
        runs[-1].append(item)
    return runs


def json_bytes(value: Any) -> int:
    return len(json.dumps(value, default=str)) + len(", ")


def for_bodies(items: Iterable[T], *, beside: Any = None) -> list[list[T]]:
    """Cut a list so that each part fits in a body, beside what every body has."""
    return pack(items, (json_bytes, BODY_BYTES - json_bytes(beside)))


def for_queries(ids: Sequence[str] | None) -> Sequence[list[str] | None]:
    """Cut a filter so that each part fits in a query. No filter has the one part None, and an empty one has none."""
    if ids is None:
        return [None]
    if not ids:
        return []

    def query_bytes(each: str) -> int:
        return len("&exercise=") + len(quote(each, safe=""))

    return pack(ids, (query_bytes, FILTER_BYTES))


def for_batches(responses: Sequence[dict[str, Any]]) -> list[list[dict[str, Any]]]:
    """Cut responses into batches, and keep each student's together.

    The server takes a response in a later batch for a correction of one that has its student, exercise and time. So a
    student who alone fills a batch is cut only between exercises.
    """
    groups = []
    for own in _grouped(responses, "student"):
        fits = len(own) <= BATCH_RESPONSES and json_bytes(own) <= BODY_BYTES
        groups += [own] if fits else _grouped(own, "exercise")
    batches = pack(groups, (len, BATCH_RESPONSES), (json_bytes, BODY_BYTES))
    return [[response for group in batch for response in group] for batch in batches]


def _grouped(rows: Sequence[dict[str, Any]], field: str) -> list[list[dict[str, Any]]]:
    groups: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        groups.setdefault(row[field], []).append(row)
    return list(groups.values())


def is_too_large(error: APIError) -> bool:
    """Say whether the server would take the request in smaller parts."""
    return error.code in _TOO_LARGE


def halving(items: list[T], send: Callable[[list[T]], Reply]) -> Iterator[Reply]:
    """Send items, in halves if the server finds that the answer would be too large. Only it knows how large that is."""
    try:
        reply = send(items)
    except APIError as error:
        if len(items) <= 1 or not is_too_large(error):
            raise
    else:
        yield reply
        return
    yield from halving(items[: len(items) // 2], send)
    yield from halving(items[len(items) // 2 :], send)


def store_each(parts: Sequence[T], send: Callable[[int, T], Reply]) -> list[Reply]:
    """Send parts that are stored one by one. A failure says how far they got."""
    replies: list[Reply] = []
    try:
        for index, part in enumerate(parts):
            replies.append(send(index, part))
    except Exception as error:
        if len(parts) > 1:
            error.add_note(f"This was part {len(replies) + 1} of {len(parts)}, and the parts before it are stored.")
        raise
    return replies
