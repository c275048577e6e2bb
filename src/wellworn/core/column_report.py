"""The column report: which columns of a table were used, and for what."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class ColumnReport:
    source: str
    encoding: str | None = None
    """None for a workbook or a data frame."""
    used: dict[str, str] = field(default_factory=dict)
    """The role of each column that the problem is made from, by title."""
    carried: tuple[str, ...] = ()
    """The columns that have no say in the solution."""
    ignored: tuple[str, ...] = ()
    """The same, where an option said so."""
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        parts = [", ".join(f"{title!r} as {role}" for title, role in self.used.items())]
        parts += self.notes
        for verb, titles in ("carried along", self.carried), ("ignored", self.ignored):
            if titles:
                parts.append(f"{verb} {', '.join(map(repr, titles))}")
        encoding = f" ({self.encoding})" if self.encoding else ""
        return f"Read {self.source}{encoding}: {'; '.join(filter(None, parts))}."
