"""Converts between data frames and the server's files and documents."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

# Ids is one id, or any collection of them. A Time is a date, a datetime, or either as a file would have it.
Ids = str | Iterable[Any]
Time = str | datetime.date | None

TABLES = ("responses", "exercises", "concepts", "students", "strategies")

_IDS = ("student", "exercise", "concept", "concepts", "groups", "parent", "strategy", "event", "sitting")
_TEXT = (*_IDS, "name", "text", "kind", "time", "choice")
_FIGURES = ("mastery", "expected_score", "low", "high", "evidence", "earned")
_DESCRIBED = {
    "students": ("student", "name", "groups", "readmit"),
    "exercises": ("exercise", "concepts", "text", "kind"),
    "concepts": ("concept", "name", "parent"),
}


def _is_missing(value: Any) -> bool:
    return bool(pd.api.types.is_scalar(value) and pd.isna(value))


def spell(cell: Any) -> str:
    """Write an id, a list of them or a time as a file would. A missing value is blank."""
    if isinstance(cell, str):
        return cell
    if _is_missing(cell):
        return ""
    if pd.api.types.is_list_like(cell):
        return "|".join(filter(None, map(spell, cell)))
    if isinstance(cell, datetime.datetime | np.datetime64):
        # pandas holds a bare date as its midnight, which the server would take for an exact time.
        moment = pd.Timestamp(cell)
        is_bare_date = moment.tz is None and moment == moment.normalize()
        return moment.date().isoformat() if is_bare_date else moment.isoformat()
    # One missing value makes pandas hold the id 12 as 12.0.
    return str(int(cell) if isinstance(cell, float | np.floating) and cell.is_integer() else cell)


def ids(values: Ids | None) -> list[str] | None:
    """Return a filter's ids, each once, without those that are missing."""
    if values is None:
        return None
    listed = values if pd.api.types.is_list_like(values) else [values]
    return list(dict.fromkeys(filter(None, map(spell, listed))))


def jsonable(value: Any, *, keep_none: bool = False) -> Any:
    """Return plain values, without the fields that pandas takes for missing. keep_none keeps those that are None."""
    if type(value) in (str, int, bool):
        return value

    def is_kept(item: Any) -> bool:
        return type(item) is str or (keep_none and item is None) or not _is_missing(item)

    if isinstance(value, Mapping):
        return {name: jsonable(item, keep_none=keep_none) for name, item in value.items() if is_kept(item)}
    if pd.api.types.is_list_like(value):
        return [jsonable(item, keep_none=keep_none) if is_kept(item) else None for item in value]
    if isinstance(value, datetime.date | np.datetime64):
        return spell(value)
    return value.item() if isinstance(value, np.generic) else value


def _plain(frame: pd.DataFrame) -> pd.DataFrame:
    """Spell ids, lists and times as a file would, with a named index as columns."""
    index_is_column = any(name in _TEXT and name not in frame for name in frame.index.names)
    frame = frame.reset_index(drop=not index_is_column)
    spelled = {
        name: frame[name].astype(object).map(spell, na_action="ignore")
        for name in _TEXT
        if name in frame and not isinstance(frame[name].dtype, pd.StringDtype)
    }
    if "order" in frame and pd.api.types.is_float_dtype(frame["order"]):
        spelled["order"] = frame["order"].astype("Int64")
    return frame.assign(**spelled)


def to_csv(frame: pd.DataFrame) -> bytes:
    return _plain(frame).to_csv(index=False).encode()


def by_student(frame: pd.DataFrame, rows: int) -> list[pd.DataFrame]:
    """Cut responses into parts of about that many rows, each with all of its students' rows in their order."""
    if len(frame) <= rows:
        return [frame]
    frame = _plain(frame)
    if "student" not in frame:
        return [frame]
    students, _ = pd.factorize(frame["student"], use_na_sentinel=False)
    parts = (np.cumsum(np.bincount(students)) - 1) // rows
    return [part for _, part in frame.groupby(parts[students])]


def records(frame: pd.DataFrame, *required: str, optional: Sequence[str] = ()) -> list[dict[str, Any]]:
    """Return the rows, without their missing cells. A required cell that is missing is an error."""
    frame = _plain(frame)
    for name in required:
        if name not in frame:
            raise ValueError(f"the frame has no column {name}; its columns are: {', '.join(map(str, frame.columns))}")
        if (missing := frame[name].isna()).any():
            row = missing.argmax()
            raise ValueError(f"{name} is missing in row {row}, counting from 0; fill it in, or drop the row")
    names = [name for name in (*required, *optional) if name in frame]
    cells = zip(*(frame[name].astype(object).where(frame[name].notna(), None) for name in names), strict=True)
    return [{name: cell for name, cell in zip(names, line, strict=True) if cell is not None} for line in cells]


def responses(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Return the rows as the server takes them. As in a file, one with no score is no answer."""
    if "score" not in frame:
        raise ValueError(f"responses has no column score; its columns are: {', '.join(map(str, frame.columns))}")
    numbers = {name: frame[name].astype("Float64") for name in ("score", "max_score") if name in frame}
    optional = ("score", "max_score", "time", "order", "event", "choice")
    return records(frame.assign(**numbers), "student", "exercise", optional=optional)


def pairs(frame: pd.DataFrame) -> list[dict[str, Any]]:
    return records(frame, "student", "exercise", optional=("time",))


def cohort(frame: pd.DataFrame) -> list[dict[str, Any]]:
    students: dict[str, list[dict[str, Any]]] = {}
    for row in responses(frame):
        answers = students.setdefault(row.pop("student"), [])
        if "score" in row:
            answers.append(row)
    return [{"id": student, "responses": answers} for student, answers in students.items()]


def descriptions(**frames: pd.DataFrame | None) -> dict[str, Any]:
    """Return the students, exercises and concepts that are given, as the fields of a request."""
    body: dict[str, Any] = {}
    for field, frame in frames.items():
        if frame is None:
            continue
        key, *optional = _DESCRIBED[field]
        body[field] = [{"id": row.pop(key), **row} for row in records(frame, key, optional=optional)]
        for row in body[field]:
            for name in row.keys() & {"concepts", "groups"}:
                row[name] = [each for each in row[name].split("|") if each]
    return body


def table(rows: Sequence[Mapping[str, Any]] | None, *first: str) -> pd.DataFrame:
    """Return rows as a frame that has these columns, even if it is empty, and then any others."""
    frame = pd.DataFrame(list(rows or ()))
    return frame.reindex(columns=list(dict.fromkeys([*first, *frame.columns])))


def named(noun: str, rows: Sequence[Mapping[str, Any]], *first: str) -> pd.DataFrame:
    """Return a row for each id, in a column that is named as a file's is."""
    return table(list({row["id"]: row for row in rows}.values()), "id", *first).rename(columns={"id": noun})


def diagnoses(students: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """A student who is listed several times, with other concepts, gets their rows together."""
    concepts: dict[str, list[Mapping[str, Any]]] = {}
    for student in students:
        concepts.setdefault(student["id"], []).extend(student["concepts"])
    rows = [row for own in concepts.values() for row in own]
    frame = pd.DataFrame(rows, columns=["concept", "name", *_FIGURES, "standing", "verdict"])
    frame.insert(0, "student", [student for student, own in concepts.items() for _ in own])
    return frame.astype(dict.fromkeys(_FIGURES, float))


def trend(documents: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    points: list[Mapping[str, Any]] = []
    directions = {}
    for document in documents:
        points += document["points"] or ()
        for each in document.get("directions") or ():
            directions[each["concept"]] = each["direction"]
    # Each moment takes the place of a student.
    frame = diagnoses([{"id": point["time"], "concepts": point["student"]["concepts"]} for point in points])
    frame = frame.rename(columns={"student": "time"})
    return frame.assign(
        time=pd.to_datetime(frame["time"], utc=True, format="ISO8601"), direction=frame["concept"].map(directions)
    )


def matrix(pages: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    rows: dict[str, dict[str, Any]] = {}
    for page in pages:
        concepts = [concept["id"] for concept in page["concepts"]]
        for student in page["students"]:
            rows.setdefault(student["id"], {}).update(zip(concepts, student["expected"], strict=True))
    frame = pd.DataFrame.from_dict(rows, orient="index", dtype=float)
    return frame.where(frame >= 0).rename_axis(index="student", columns="concept")


def comparison(document: Mapping[str, Any]) -> pd.DataFrame:
    """A row whose model or scenario could not run has the reason under absent."""
    return pd.DataFrame(
        {
            "scenario": scenario["scenario"],
            "model": outcome.get("name"),
            **{metric: series.get("mean") for metric, series in outcome.get("figures", {}).items()},
            "absent": outcome.get("absent"),
        }
        for scenario in document["scenarios"]
        for outcome in scenario.get("outcomes", [scenario])
    )
