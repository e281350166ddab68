"""Call a cogdiag server with pandas data frames.

    with Client("http://127.0.0.1:8080", key) as client:
        client.upload("school", responses=responses, exercises=exercises)
        diagnoses = client.diagnose("school", as_of="2026-10-01")

Frames have the columns of a dataset folder's files. Ids come back as strings, so read yours with dtype=str: as a
number, 007 is already 7. NaN is sent as missing, and what is too large for one request goes in several.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

import pandas as pd

from . import _frames, _parts
from ._connection import APIError, Document, FilePath, JobError, given
from ._datasets import Datasets
from ._frames import Ids, Time
from ._models import Models
from ._platforms import Platforms
from ._records import Export, Records

__all__ = ["APIError", "Client", "Export", "Filters", "JobError"]

_PAGE = 10_000
_TRIES_FOR_ONE_VERSION = 3


class Filters(TypedDict, total=False):
    """What the questions about stored students share.

    model and version pick another model than the dataset's current one. since, as_of and quiz keep some of the answers,
    and time_zone says where a day ends.
    """

    model: str | None
    version: int | None
    since: Time
    as_of: Time
    quiz: str | Sequence[str] | None
    time_zone: str | None


class Client(Records, Datasets, Models, Platforms):
    """A connection to one server. The key defaults to COGDIAG_API_KEY. The server's warnings become Python's.

    Questions about stored students take Filters. An empty list of ids never means everyone.
    """

    def diagnose(
        self,
        dataset: str,
        *,
        students: Ids | None = None,
        groups: Ids | None = None,
        concepts: Ids | None = None,
        **filters: Unpack[Filters],
    ) -> pd.DataFrame:
        """Diagnose a dataset's stored students, a row for each student and concept."""
        params = given(**filters)
        pages = self._class_pages("GET /v1/datasets/{dataset}/diagnoses", dataset, students, groups, concepts, params)
        return _frames.diagnoses([student for page in pages for student in page["students"]])

    def diagnose_student(
        self, dataset: str, student: str, *, concepts: Ids | None = None, **filters: Unpack[Filters]
    ) -> pd.DataFrame:
        """Diagnose one student, a row for each concept."""
        route = "GET /v1/datasets/{dataset}/students/{student}/diagnosis"
        replies = self._by_concepts(concepts, route, dataset, student, **filters)
        return _frames.diagnoses([each for reply in replies for each in reply["students"]])

    def trend(
        self, dataset: str, student: str, *, concepts: Ids | None = None, **filters: Unpack[Filters]
    ) -> pd.DataFrame:
        """Return a student's diagnosis as it stood at each time, with each concept's direction over the period."""
        route = "GET /v1/datasets/{dataset}/students/{student}/trend"
        replies = self._by_concepts(concepts, route, dataset, student, **filters)
        return _frames.trend(replies)

    def summary(
        self, dataset: str, *, groups: Ids | None = None, concepts: Ids | None = None, **filters: Unpack[Filters]
    ) -> pd.DataFrame:
        """Return a row for each concept, with the count of each verdict and the mean expected score."""
        params = given(group=_some(groups), **filters)
        replies = self._by_concepts(concepts, "GET /v1/datasets/{dataset}/summary", dataset, **params)
        return _frames.named("concept", [row for reply in replies for row in reply["concepts"]], "name")

    def prevalence(
        self,
        dataset: str,
        *,
        groups: Ids | None = None,
        periods: Ids | None = None,
        concepts: Ids | None = None,
        **filters: Unpack[Filters],
    ) -> pd.DataFrame:
        """Return the share who have each concept, by group and by period, such as "2026-09-01..2026-09-30"."""
        params = given(group=_some(groups), period=_some(periods), concept=_some(concepts), **filters)
        reply = self._call("GET /v1/datasets/{dataset}/prevalence", dataset, params=params)
        columns = "group", "period", "concept", "students", "prevalence", "low", "high"
        return _frames.table(reply["prevalences"], *columns)

    def needs(
        self,
        dataset: str,
        concept: str,
        *,
        groups: Ids | None = None,
        below: float | None = None,
        **filters: Unpack[Filters],
    ) -> pd.DataFrame:
        """List the students who need work on a concept."""
        route = "GET /v1/datasets/{dataset}/concepts/{concept}/needs"
        rows = []
        params = given(below=below, **filters)
        for part in _parts.for_queries(_frames.ids(groups)):
            rows += self._rows("students", route, dataset, concept, group=part, **params)
        return _frames.named("student", rows, "name", "expected_score", "verdict")

    def matrix(
        self,
        dataset: str,
        *,
        students: Ids | None = None,
        groups: Ids | None = None,
        concepts: Ids | None = None,
        **filters: Unpack[Filters],
    ) -> pd.DataFrame:
        """Return students by concepts, as expected scores in whole percentages."""
        params = given(**filters)
        pages = self._class_pages("GET /v1/datasets/{dataset}/matrix", dataset, students, groups, concepts, params)
        return _frames.matrix(pages)

    def export_diagnoses(
        self,
        dataset: str,
        to: FilePath,
        *,
        wide: bool = False,
        mastery: bool = False,
        groups: Ids | None = None,
        concepts: Ids | None = None,
        **filters: Unpack[Filters],
    ) -> Path:
        """Save the diagnoses as a workbook if the name ends in .xlsx, and otherwise as CSV, long or wide.

        The wide form has expected scores or, with mastery, masteries. The others have both.
        """
        if Path(to).suffix.lower() == ".xlsx":
            route = "GET /v1/datasets/{dataset}/diagnoses.xlsx"
        elif wide and mastery:
            route = "GET /v1/datasets/{dataset}/mastery-wide.csv"
        elif wide:
            route = "GET /v1/datasets/{dataset}/diagnoses-wide.csv"
        else:
            route = "GET /v1/datasets/{dataset}/diagnoses.csv"
        params = given(group=_some(groups), concept=_some(concepts), **filters)
        return self._download(to, route, dataset, **params)

    def impact(
        self,
        dataset: str,
        version: int,
        *,
        model: str | None = None,
        groups: Ids | None = None,
        since: Time = None,
        as_of: Time = None,
    ) -> Document:
        """Count the verdicts and standings that would change if a version were promoted."""
        params = given(model=model, version=version, group=_some(groups), since=since, as_of=as_of)
        return self._document("GET /v1/datasets/{dataset}/impact", dataset, params=params)

    def predict(
        self, dataset: str, pairs: pd.DataFrame, *, model: str | None = None, version: int | None = None
    ) -> pd.DataFrame:
        """Return pairs, which has the columns student, exercise and perhaps time, with each one's probability."""
        parts = _parts.for_bodies(_frames.pairs(pairs))
        params = given(model=model, version=version)

        def send(part: list[Document]) -> Document:
            return self._document("POST /v1/datasets/{dataset}/predict", dataset, params=params, json={"pairs": part})

        replies = _of_one_version(lambda: (reply for part in parts for reply in _parts.halving(part, send)))
        probabilities = [each["probability"] for reply in replies for each in reply["predictions"] or ()]
        return pairs.assign(probability=probabilities)

    def next_exercises(
        self,
        dataset: str,
        student: str,
        *,
        model: str | None = None,
        version: int | None = None,
        goal: str | None = None,
        count: int | None = None,
        target: float | None = None,
        concepts: Ids | None = None,
        exercises: Ids | None = None,
        as_of: Time = None,
    ) -> pd.DataFrame:
        """Pick a student's next exercises, for "practice" or for "information"."""
        route = "GET /v1/datasets/{dataset}/students/{student}/next"
        params = given(model=model, version=version, as_of=as_of)
        params |= given(goal=goal, count=count, target=target, concept=_some(concepts))

        def pick(candidates: list[str] | None) -> list[Document]:
            return self._call(route, dataset, student, params={**params, "exercise": candidates})["exercises"] or []

        # A long list is played off in rounds: the picks from its parts are the candidates of the next.
        candidates = _frames.ids(exercises)
        while candidates and len(parts := _parts.for_queries(candidates)) > 1:
            picked = [row["id"] for part in parts for row in pick(part)]
            if len(picked) == len(candidates):
                break
            candidates = picked
        return _frames.named("exercise", [] if candidates == [] else pick(candidates), "probability", "concepts")

    def portrait(
        self, dataset: str, student: str, *, practise: Ids | None = None, **filters: Unpack[Filters]
    ) -> Document:
        """Return a student's concepts by verdict, with their answers, trends and practice."""
        params = given(practise=_some(practise), **filters)
        return self._document("GET /v1/datasets/{dataset}/students/{student}/portrait", dataset, student, params=params)

    def own_progress(self, dataset: str, student: str) -> Document:
        """Return what a student is shown of themselves: their concepts by verdict, and what to look at again."""
        return self._document("GET /v1/datasets/{dataset}/students/{student}/progress", dataset, student)

    def plan(
        self, dataset: str, *, groups: Ids | None = None, concepts: Ids | None = None, **filters: Unpack[Filters]
    ) -> Document:
        """Say what a class needs to be taught next, and in which groups."""
        params = given(group=_some(groups), concept=_some(concepts), **filters)
        return self._document("GET /v1/datasets/{dataset}/plan", dataset, params=params)

    def export_report(
        self,
        dataset: str,
        to: FilePath,
        *,
        groups: Ids | None = None,
        concepts: Ids | None = None,
        **filters: Unpack[Filters],
    ) -> Path:
        """Save a class's report: as a workbook if the name ends in .xlsx, and otherwise as a page."""
        is_workbook = Path(to).suffix.lower() == ".xlsx"
        route = "GET /v1/datasets/{dataset}/class.xlsx" if is_workbook else "GET /v1/datasets/{dataset}/report.html"
        return self._download(to, route, dataset, group=_some(groups), concept=_some(concepts), **filters)

    def export_sheet(
        self, dataset: str, student: str, to: FilePath, *, concepts: Ids | None = None, **filters: Unpack[Filters]
    ) -> Path:
        """Save one student's sheet as a page."""
        route = "GET /v1/datasets/{dataset}/students/{student}/sheet.html"
        return self._download(to, route, dataset, student, concept=_some(concepts), **filters)

    def audit_questions(self, dataset: str, *, compare: Ids | None = None) -> Document:
        """Check the questions' keys, tags and reliability, and look for bias between the two groups in compare."""
        return self._document("GET /v1/datasets/{dataset}/audit", dataset, params={"compare": _some(compare)})

    def export_findings(self, dataset: str, to: FilePath, *, compare: Ids | None = None) -> Path:
        """Save what the check of the questions finds, as CSV."""
        return self._download(to, "GET /v1/datasets/{dataset}/audit.csv", dataset, compare=_some(compare))

    def difficulties(
        self, dataset: str, *, groups: Ids | None = None, concepts: Ids | None = None, **params: Any
    ) -> pd.DataFrame:
        """Say how hard each exercise is. params may have model, version, search, flagged and order."""
        route = "GET /v1/datasets/{dataset}/difficulties"
        rows = []
        for part in _parts.for_queries(_frames.ids(concepts)):
            rows += self._rows("exercises", route, dataset, group=_some(groups), concept=part, **params)
        return _frames.named("exercise", rows, "typical_score", "answers")

    def analyse_exercise(
        self,
        dataset: str,
        exercise: str,
        *,
        model: str | None = None,
        version: int | None = None,
        groups: Ids | None = None,
    ) -> Document:
        """Say how hard an exercise is, and how its concepts combine."""
        params = given(model=model, version=version, group=_some(groups))
        route = "GET /v1/datasets/{dataset}/exercises/{exercise}/analysis"
        return self._document(route, dataset, exercise, params=params)

    def explain(
        self,
        dataset: str,
        exercise: str,
        *,
        student: str | None = None,
        model: str | None = None,
        version: int | None = None,
    ) -> Document:
        """Return the model's account of an exercise, and of how a stored student meets it."""
        params = given(model=model, version=version, student=student)
        route = "GET /v1/datasets/{dataset}/exercises/{exercise}/explanation"
        return self._document(route, dataset, exercise, params=params)

    def _by_concepts(self, concepts: Ids | None, route: str, *ids: object, **params: object) -> list[Document]:
        parts = _parts.for_queries(_frames.ids(concepts))
        return _of_one_version(lambda: (self._call(route, *ids, params={**params, "concept": part}) for part in parts))

    def _class_pages(
        self, route: str, dataset: str, students: Ids | None, groups: Ids | None, concepts: Ids | None, params: Document
    ) -> list[Document]:
        """Return all the pages of all the requests that some filters take."""
        named = _frames.ids(students)
        in_groups = _frames.ids(groups)
        concept_parts = _parts.for_queries(_frames.ids(concepts))
        if len(_parts.for_queries(in_groups)) != 1:  # Too many groups, or none, are asked for by their members.
            members = dict.fromkeys(self.students(dataset, groups=in_groups)["student"])
            named = list(members) if named is None else [each for each in named if each in members]
            in_groups = None

        def pages_of(some: list[str]) -> list[Document]:
            filters = [{"student": some, "group": in_groups, "concept": part} for part in concept_parts]
            return [page for each in filters for page in self._pages(route, dataset, limit=_PAGE, **each, **params)]

        def all_pages() -> Iterator[Document]:
            for part in _parts.for_queries(named):
                for pages in _parts.halving(part or [], pages_of):
                    yield from pages

        return _of_one_version(all_pages)


def _some(values: Ids | None) -> list[str] | None:
    """Return a filter that cannot be split. To the server, an empty one would mean everything."""
    if (listed := _frames.ids(values)) == []:
        raise ValueError("a filter is empty; give at least one id, or leave it out")
    return listed


def _of_one_version(ask: Callable[[], Iterator[Document]]) -> list[Document]:
    """Ask again if the server changed its model between two requests, so that no result mixes versions."""
    for _ in range(_TRIES_FOR_ONE_VERSION):
        replies = list(ask())
        if len({reply["version"] for reply in replies}) <= 1:
            return replies
    raise RuntimeError("the model kept changing while it was asked; pass version=")
