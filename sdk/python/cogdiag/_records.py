"""Learning records: xAPI statements that come in, and exports that a warehouse follows."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ._connection import Connection, Document, FilePath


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
    def send_statements(self, dataset: str, statements: Iterable[Document]) -> list[str]:
        """Send xAPI statements in one request, and return their ids."""
        return list(self._call("POST /v1/datasets/{dataset}/xapi/statements", dataset, json=list(statements)))

    def put_statement(self, dataset: str, statement_id: str, statement: Document) -> None:
        """Send one xAPI statement under an id."""
        route = "PUT /v1/datasets/{dataset}/xapi/statements"
        self._call(route, dataset, params={"statementId": statement_id}, json=statement)

    def statement_counts(self, dataset: str) -> Document:
        """Count the statements that have come, by verb and by what became of them."""
        return self._document("GET /v1/datasets/{dataset}/xapi/extensions/counts", dataset)

    def about_xapi(self, dataset: str) -> Document:
        """Say which version of xAPI the server speaks."""
        return self._document("GET /v1/datasets/{dataset}/xapi/about", dataset)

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
