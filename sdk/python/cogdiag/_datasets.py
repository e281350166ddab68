"""The routes that read and change what a dataset holds."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd

from . import _frames, _parts
from ._connection import Connection, Document, FilePath, given
from ._frames import Ids, Time


class Datasets(Connection):
    def datasets(self) -> pd.DataFrame:
        """List the stored datasets, with their sizes."""
        return _frames.table(self._call("GET /v1/datasets")["datasets"], "name")

    def dataset(self, dataset: str) -> Document:
        """Return a dataset's size, groups and settings."""
        return self._document("GET /v1/datasets/{dataset}", dataset)

    def create_dataset(self, dataset: str) -> Document:
        """Make an empty dataset, unless there is one of that name."""
        return self._document("PUT /v1/datasets/{dataset}", dataset)

    def delete_dataset(self, dataset: str) -> Document:
        """Erase a dataset. The reply names the job that clears it from the disk."""
        return self._document("DELETE /v1/datasets/{dataset}", dataset)

    def upload(
        self,
        dataset: str,
        *paths: FilePath,
        replace: bool = False,
        dry_run: bool = False,
        untagged: bool = False,
        answers: Mapping[str, str] | None = None,
        options: Mapping[str, Any] | None = None,
        **tables: pd.DataFrame,
    ) -> Document:
        """Merge files, folders and frames into a dataset, which is made if need be, and say what was added.

        A frame's keyword is its file: responses, exercises, concepts, students or strategies. options is the route's
        other parameters, such as dates, and answers replies to its questions by id or kind, as in {"student": "new"}.
        Over a million responses go in parts, by student, each of which is a change of its own.
        """
        unknown = {"answers"} if isinstance(answers, pd.DataFrame) else tables.keys() - _frames.TABLES
        if unknown:
            raise ValueError(f"there is no table {min(unknown)}; the tables are: {', '.join(_frames.TABLES)}")
        params = {
            "dry_run": dry_run,
            "untagged": untagged,
            "answer": [f"{name}={value}" for name, value in (answers or {}).items()],
        }
        params |= options or {}
        responses = tables.pop("responses", None)
        others = [("files", (f"{name}.csv", _frames.to_csv(table))) for name, table in tables.items()]

        def send(index: int, part: pd.DataFrame | None) -> Document:
            with ExitStack() as opened:
                files: list[Any] = []
                if part is not None:
                    files.append(("files", ("responses.csv", _frames.to_csv(part))))
                stands_alone = index == 0 or dry_run  # A dry run leaves nothing for the later parts to rely on.
                if stands_alone:
                    files += others
                    for path in _files(paths):
                        files.append(("files", (path.name, opened.enter_context(path.open("rb")))))
                part_params = {**params, "replace": replace and stands_alone}
                return self._document("POST /v1/datasets/{dataset}/files", dataset, params=part_params, files=files)

        parts = [None] if responses is None else _frames.by_student(responses, _parts.UPLOAD_RESPONSES)
        readings = _parts.store_each(parts, send)
        total = _added_up(readings, "added_responses", "changed_responses", "unchanged_responses")
        total["read"] = _added_up([reading["read"] for reading in readings], "responses")
        return total | {"changes": [reading["change"] for reading in readings if reading.get("change")]}

    def export(self, dataset: str, to: FilePath) -> Path:
        """Save the dataset's standard folder as a zip."""
        return self._download(to, "GET /v1/datasets/{dataset}/files", dataset)

    def edit(
        self,
        dataset: str,
        *,
        students: pd.DataFrame | None = None,
        exercises: pd.DataFrame | None = None,
        concepts: pd.DataFrame | None = None,
        settings: Mapping[str, float] | None = None,
    ) -> Document:
        """Add or change students, exercises, concepts and settings. A missing cell keeps its value."""
        described = _frames.descriptions(concepts=concepts, exercises=exercises, students=students)
        items = [(field, item) for field, rows in described.items() for item in rows]

        def send(_: int, part: list[tuple[str, Document]]) -> Document:
            body = given(settings=settings)
            for field, item in part:
                body.setdefault(field, []).append(item)
            return self._document("PATCH /v1/datasets/{dataset}", dataset, json=body)

        return _parts.store_each(_parts.for_bodies(items), send)[-1]

    def append(self, dataset: str, responses: pd.DataFrame, *, idempotency_key: str | None = None) -> Document:
        """Store responses as they happen, in as many batches as it takes. A row with no score is no answer.

        A row with the event of a stored response corrects it. With an idempotency_key, the same call can be made
        again after a failure, and stores nothing twice.
        """

        def send(index: int, batch: list[Document]) -> Document:
            headers = {"Idempotency-Key": f"{idempotency_key}/{index}"} if idempotency_key else {}
            body = {"responses": batch}
            return self._document("POST /v1/datasets/{dataset}/responses", dataset, json=body, headers=headers)

        batches = _parts.for_batches([row for row in _frames.responses(responses) if "score" in row])
        receipts = _parts.store_each([batch for batch in batches if batch], send)
        totals = {name: sum(receipt[name] for receipt in receipts) for name in ("responses", "added", "corrected")}
        if left_out := sum(receipt.get("of_erased_students", 0) for receipt in receipts):
            totals["of_erased_students"] = left_out
        return totals | {"repeated": bool(receipts) and all(receipt["repeated"] for receipt in receipts)}

    def students(self, dataset: str, *, groups: Ids | None = None) -> pd.DataFrame:
        """List the students, or those in some groups."""
        rows = []
        for part in _parts.for_queries(_frames.ids(groups)):
            rows += self._rows("students", "GET /v1/datasets/{dataset}/students", dataset, group=part)
        return _frames.named("student", rows, "name", "groups")

    def student(self, dataset: str, student: str) -> Document:
        """Return a student's name, groups and aliases."""
        return self._document("GET /v1/datasets/{dataset}/students/{student}", dataset, student)

    def merge_students(
        self, dataset: str, kept: str, other: str, *, prefer: str | None = None, dry_run: bool = False
    ) -> Document:
        """Make two students one. prefer is "kept" or "other", and says whose mark stays where the two differ."""
        route = "POST /v1/datasets/{dataset}/students/{student}/merge"
        body = given(student=_frames.spell(other), prefer=prefer)
        return self._document(route, dataset, kept, json=body, params={"dry_run": dry_run})

    def erase_student(self, dataset: str, student: str) -> Document:
        """Erase a student for good. The reply names the job that clears them from the disk."""
        return self._document("DELETE /v1/datasets/{dataset}/students/{student}", dataset, student)

    def readers(self, dataset: str, student: str) -> pd.DataFrame:
        """List who has been shown a student."""
        reply = self._call("GET /v1/datasets/{dataset}/students/{student}/readers", dataset, student)
        return _frames.table(reply["readers"])

    def responses(
        self, dataset: str, student: str, *, concepts: Ids | None = None, since: Time = None, as_of: Time = None
    ) -> pd.DataFrame:
        """List a student's attempts, with their ids. score is the mark, out of max_score."""
        route = "GET /v1/datasets/{dataset}/students/{student}/responses"
        rows = {}
        for part in _parts.for_queries(_frames.ids(concepts)):
            for row in self._rows("responses", route, dataset, student, concept=part, since=since, as_of=as_of):
                mark = row.pop("mark", None) or {"max_score": 1}
                rows[row["id"]] = row | mark
        return _frames.table(list(rows.values()), "id", "exercise", "score", "max_score", "time", "event")

    def correct_response(self, dataset: str, student: str, response: int, **changes: Any) -> Document:
        """Change one response's score, max_score, time, order or choice."""
        route = "PATCH /v1/datasets/{dataset}/students/{student}/responses/{response}"
        return self._document(route, dataset, student, response, json=changes)

    def remove_response(self, dataset: str, student: str, response: int) -> None:
        """Remove one response."""
        self._call("DELETE /v1/datasets/{dataset}/students/{student}/responses/{response}", dataset, student, response)

    def exercises(
        self, dataset: str, *, exercises: Ids | None = None, concepts: Ids | None = None, untagged: bool = False
    ) -> pd.DataFrame:
        """List the exercises, or some of them."""
        route = "GET /v1/datasets/{dataset}/exercises"
        rows = []
        for named in _parts.for_queries(_frames.ids(exercises)):
            for tags in _parts.for_queries(_frames.ids(concepts)):
                rows += self._rows("exercises", route, dataset, exercise=named, concept=tags, untagged=untagged or None)
        return _frames.named("exercise", rows, "concepts", "text")

    def delete_exercise(self, dataset: str, exercise: str) -> None:
        """Delete an exercise that has no responses."""
        self._call("DELETE /v1/datasets/{dataset}/exercises/{exercise}", dataset, exercise)

    def concepts(self, dataset: str) -> pd.DataFrame:
        """List the concepts."""
        rows = self._rows("concepts", "GET /v1/datasets/{dataset}/concepts", dataset)
        return _frames.named("concept", rows, "name", "parent")

    def merge_concepts(self, dataset: str, kept: str, other: str) -> None:
        """Make two concepts one."""
        body = {"concept": _frames.spell(other)}
        self._call("POST /v1/datasets/{dataset}/concepts/{concept}/merge", dataset, kept, json=body)

    def delete_concept(self, dataset: str, concept: str) -> None:
        """Delete a concept that nothing uses."""
        self._call("DELETE /v1/datasets/{dataset}/concepts/{concept}", dataset, concept)

    def tag(self, dataset: str, tags: dict[str, list[str]]) -> None:
        """Replace the concepts of some exercises, which are given by id."""
        exercises = [{"id": exercise, "concepts": concepts} for exercise, concepts in tags.items()]
        self._call("POST /v1/datasets/{dataset}/tags", dataset, json={"exercises": exercises})

    def suggest_tags(self, dataset: str) -> pd.DataFrame:
        """Return a row for each likely concept of each untagged exercise."""
        suggestions = self._call("GET /v1/datasets/{dataset}/tag-suggestions", dataset)["suggestions"] or ()
        rows = [{"exercise": each["exercise"], **tag} for each in suggestions for tag in each["concepts"]]
        return _frames.table(rows, "exercise")

    def quizzes(self, dataset: str) -> pd.DataFrame:
        """List the quizzes, with their questions and sittings."""
        return _frames.table(self._call("GET /v1/datasets/{dataset}/quizzes", dataset)["quizzes"], "id", "name")

    def edit_quiz(
        self, dataset: str, quiz: str, *, name: str | None = None, dates: Mapping[str, Time] | None = None
    ) -> Document:
        """Rename a quiz, or date its sittings by their ids."""
        sittings = [{"id": sitting, "date": date} for sitting, date in (dates or {}).items()]
        body = given(name=name, sittings=sittings or None)
        return self._document("PATCH /v1/datasets/{dataset}/quizzes/{quiz}", dataset, quiz, json=body)

    def delete_quiz(self, dataset: str, quiz: str, *, sitting: str | None = None) -> Document:
        """Remove a quiz with its marks, or one sitting of it."""
        params = {} if sitting is None else {"sitting": _frames.spell(sitting)}  # A missing value must not mean all.
        return self._document("DELETE /v1/datasets/{dataset}/quizzes/{quiz}", dataset, quiz, params=params)

    def changes(self, dataset: str) -> pd.DataFrame:
        """List the uploads and edits, newest first."""
        rows = self._rows("changes", "GET /v1/datasets/{dataset}/changes", dataset)
        return _frames.table(rows, "id", "time", "action")

    def undo(self, dataset: str, change: int, *, dry_run: bool = False) -> Document:
        """Revert what a change did and nothing has changed since. The reply lists the rest."""
        route = "POST /v1/datasets/{dataset}/changes/{change}/undo"
        return self._document(route, dataset, change, params={"dry_run": dry_run})


def _files(paths: Sequence[FilePath]) -> Iterator[Path]:
    """Yield each path or, for a folder, the files in it that are not hidden."""
    for path in map(Path, paths):
        if path.is_dir():
            yield from filter(Path.is_file, sorted(path.glob("[!.]*")))
        else:
            yield path


def _added_up(replies: Sequence[Document], *counts: str) -> Document:
    """Return the first reply, with some of its counts summed over all."""
    return replies[0] | {name: sum(reply.get(name, 0) for reply in replies) for name in counts}
