"""Requests, pages and jobs, and the routes that concern the whole server.

Every method names its route as the server's OpenAPI description does, and a test compares the two lists.
"""

import inspect
import json
import os
import re
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import httpx
import pandas as pd
from tqdm.auto import tqdm

from . import _frames

Document = dict[str, Any]
FilePath = str | os.PathLike[str]

_PAGE = 1000
_FIRST_POLL, _SLOWEST_POLL = 0.02, 0.5
_BUSY_TRIES, _LONGEST_PAUSE = 5, 30


class APIError(Exception):
    """The server refused a request. problem is its RFC 9457 document, whose errors name the fields."""

    def __init__(self, status: int, problem: Mapping[str, Any]) -> None:
        fields = [f"{each.get('location')}: {each['message']}" for each in problem.get("errors", ())]
        cause = "; ".join(fields) or problem.get("detail") or problem.get("title")
        super().__init__(f"{cause} (HTTP {status})")
        self.status = status
        self.problem = problem
        self.code: str | None = problem.get("code")


class JobError(Exception):
    """A job failed or was cancelled."""


class Connection:
    def __init__(self, url: str = "http://127.0.0.1:8080", key: str | None = None, *, timeout: float = 300) -> None:
        key = (key or os.environ.get("COGDIAG_API_KEY", "")).strip()
        if not key:
            raise ValueError("there is no API key; pass key=, or set COGDIAG_API_KEY")
        self._http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"},
            timeout=timeout,
            # Answers that are meant for this machine must not go through HTTP_PROXY.
            mounts={f"all://{host}": None for host in ("localhost", "127.0.0.1", "[::1]")},
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection."""
        self._http.close()

    def request(self, method: str, path: str, **arguments: Any) -> Any:
        """Call any route, with httpx's arguments such as json and params, and return its JSON or bytes.

        NaN is sent as missing. If the server is too busy, the request is sent again after the pause that it asks for.
        """
        if isinstance(arguments.get("params"), Mapping):
            arguments["params"] = _frames.jsonable(arguments["params"]) or None
        if arguments.get("json") is not None:
            arguments["content"] = json.dumps(_frames.jsonable(arguments.pop("json"), keep_none=True), allow_nan=False)
            arguments["headers"] = {"Content-Type": "application/json", **(arguments.get("headers") or {})}
        for tries_left in reversed(range(_BUSY_TRIES)):
            response = self._http.request(method, path, **arguments)
            pause = response.headers.get("Retry-After", "")
            if response.status_code != httpx.codes.TOO_MANY_REQUESTS or not pause.isdigit() or not tries_left:
                break
            time.sleep(min(int(pause), _LONGEST_PAUSE))
        _check(response)
        return response.json() if _is_json(response) else response.content

    def _call(self, route: str, *ids: object, **arguments: Any) -> Any:
        """Call a route with ids in its blanks, and pass on the server's warnings."""
        reply = self.request(*_fill(route, ids), **arguments)
        if isinstance(reply, dict):
            warn([*(reply.get("warnings") or ()), *(reply.get("notes") or ())])
        return reply

    def _document(self, route: str, *ids: object, **arguments: Any) -> Document:
        return dict(self._call(route, *ids, **arguments))

    def _pages(self, route: str, *ids: object, limit: int = _PAGE, **params: object) -> Iterator[Document]:
        while True:
            page = self._call(route, *ids, params={**params, "limit": limit})
            yield page
            if not page.get("next"):
                return
            params["after"] = page["next"]

    def _rows(self, field: str, route: str, *ids: object, **params: Any) -> list[Document]:
        """Return a list from all its pages."""
        return [row for page in self._pages(route, *ids, **params) for row in page[field] or ()]

    def _download(self, to: FilePath, route: str, *ids: object, **params: object) -> Path:
        self._save(to, route, *ids, **params)
        return Path(to)

    def _save(self, to: FilePath, route: str, *ids: object, **params: object) -> httpx.Headers:
        """Save a file that only its owner can read. One that does not arrive whole replaces nothing."""
        path = Path(to)
        draft = path.with_name(path.name + ".part")
        try:
            with self._http.stream(*_fill(route, ids), params=_frames.jsonable(params)) as response:
                _check(response)
                with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                    file.writelines(response.iter_bytes())
            draft.replace(path)
            return response.headers
        finally:
            draft.unlink(missing_ok=True)

    def health(self) -> Document:
        """Say that the server is running."""
        return self._document("GET /healthz")

    def ready(self) -> Document:
        """Say that the store can be read and every model opened, or raise APIError."""
        return self._document("GET /readyz")

    def metrics(self) -> str:
        """Return the metrics in Prometheus's text format."""
        return bytes(self._call("GET /metrics")).decode()

    def events(self) -> pd.DataFrame:
        """Return the audit trail."""
        return _frames.table(self._rows("events", "GET /v1/audit"), "id", "time", "key", "action", "dataset", "model")

    def back_up(self, to: FilePath) -> Path:
        """Save a backup of the store."""
        return self._download(to, "GET /v1/backup")

    def compact(self) -> None:
        """Rewrite the store without what has been deleted, and wait for that."""
        self.wait(self._call("POST /v1/compactions")["id"])

    def me(self) -> Document:
        """Describe this client's key."""
        return self._document("GET /v1/me")

    def keys(self) -> pd.DataFrame:
        """List the keys, without their secrets."""
        return _frames.table(self._call("GET /v1/keys")["keys"], "id", "name", "role")

    def issue_key(self, name: str, role: str, **grant: Any) -> Document:
        """Make a key, whose secret is returned only this once. grant may have datasets, groups, models and expires."""
        for field in grant.keys() & {"datasets", "groups", "models"}:
            if grant[field] is not None:
                grant[field] = _frames.ids(grant[field])
                if not grant[field]:
                    raise ValueError(
                        f"{field} has no id, so the key would reach them all; if that is meant, leave it out"
                    )
        return self._document("POST /v1/keys", json={"name": name, "role": role, **grant})

    def edit_key(self, key: str, **changes: Any) -> Document:
        """Change a key's name, role, datasets, groups, models or expires."""
        return self._document("PATCH /v1/keys/{key}", key, json=changes)

    def revoke_key(self, key: str) -> None:
        """End a key, given its id."""
        self._call("DELETE /v1/keys/{key}", key)

    def jobs(self) -> pd.DataFrame:
        """List the jobs, newest first."""
        return _frames.table(self._rows("jobs", "GET /v1/jobs"), "id", "kind", "state")

    def job(self, job: int) -> Document:
        """Return a job as it is now."""
        return self._document("GET /v1/jobs/{job}", job)

    def cancel(self, job: int) -> Document:
        """Stop a job."""
        return self._document("POST /v1/jobs/{job}/cancel", job)

    def wait(self, job: int) -> Any:
        """Show a job's progress until it ends, and return its result. An interrupt leaves the job running."""
        pause = _FIRST_POLL
        # disable=None hides the bar where it would only fill a log.
        with tqdm(desc=f"job {job}", leave=False, disable=None) as bar:
            while (state := self.job(job))["state"] in ("queued", "running"):
                bar.total, bar.n = state["total"], state["done"]
                bar.set_description(f"job {job}: {state.get('stage', state['state'])}")
                time.sleep(pause)
                pause = min(1.5 * pause, _SLOWEST_POLL)
        if state["state"] != "succeeded":
            raise JobError(f"job {job}: {state.get('error', state['state'])}")
        return state.get("result")


def _fill(route: str, ids: Sequence[object]) -> tuple[str, str]:
    """Return a route's method, and its path with an id in each blank."""
    method, template = route.split()
    # A dot is escaped too, since the ids . and .. would otherwise be steps in the path.
    escaped = [quote(_frames.spell(each), safe="").replace(".", "%2E") for each in ids]
    if "" in escaped:
        raise ValueError(f"an id is blank, so there is no path for {route}")
    return method, re.sub(r"\{\w+\}", "{}", template).format(*escaped)


def _is_json(response: httpx.Response) -> bool:
    return "json" in response.headers.get("Content-Type", "")


def _check(response: httpx.Response) -> None:
    if not response.is_success:
        response.read()
        problem = response.json() if _is_json(response) else {"title": response.reason_phrase}
        raise APIError(response.status_code, problem)


def given(**values: object) -> Document:
    """Return the values that are not None."""
    return {name: value for name, value in values.items() if value is not None}


def warn(sentences: Sequence[str] | None) -> None:
    """Give warnings as from the line that called the client."""
    frame, level = inspect.currentframe(), 1
    while sentences and frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for sentence in sentences or ():
        warnings.warn(sentence, stacklevel=level)
