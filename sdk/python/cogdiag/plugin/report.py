"""What a model says about a fit or an exercise. The host shows it without knowing what it means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Table:
    """A row of numbers per label. label heads the column of labels, and columns the numbers."""

    name: str
    label: str
    columns: Sequence[str]
    rows: Mapping[str, Sequence[float]]


@dataclass(frozen=True, kw_only=True)
class Report:
    """Finite numbers, and plain sentences for a teacher or analyst."""

    figures: Mapping[str, float] = field(default_factory=dict)
    tables: Sequence[Table] = ()
    findings: Sequence[str] = ()
    warnings: Sequence[str] = ()
