"""Learning records: exports that a warehouse follows."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ._connection import Connection, FilePath


@dataclass(frozen=True)
class Export:
    """A saved export. Ask with its cursor next time, once the file has been loaded.

    If it is complete, it replaces all that was loaded before. Otherwise it replaces the rows of the students in it.
    An export of answers has no model and no version.
    """

    path: Path
    cursor: str
    complete: bool
    exported: datetime
    model: str | None
    version: int | None


class Records(Connection):
    def export_changes(self, dataset: str, to: FilePath, cursor: str = "start", **params: object) -> Export:
        """Save the students who have changed since a cursor.

        A name that ends in .zip gets their answers. Any other gets their diagnoses as CSV, and params may then have
        group, concept, model, version, since, as_of and quiz.
        """
        is_archive = Path(to).suffix.lower() == ".zip"
        route = "GET /v1/datasets/{dataset}/files" if is_archive else "GET /v1/datasets/{dataset}/diagnoses.csv"
        headers = self._save(to, route, dataset, changed_since=cursor, **params)
        version = headers.get("Cogdiag-Model-Version")
        return Export(
            path=Path(to),
            cursor=headers["Cogdiag-Cursor"],
            complete=headers["Cogdiag-Complete"] == "true",
            exported=datetime.fromisoformat(headers["Cogdiag-Exported"]),
            model=headers.get("Cogdiag-Model"),
            version=int(version) if version else None,
        )
