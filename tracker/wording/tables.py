"""Figures in columns, with a label on each row."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tracker.wording.rows import WIDTH, Row, cells, pad, row

# A longer label gets a line of its own.
LABEL = 28


class Column(NamedTuple):
    heading: str
    values: Sequence[str]
    # A heading above this column and those after it.
    group: str = ""

    @property
    def width(self) -> int:
        """With the space before it, which is wider where a group begins."""
        return max(map(cells, [self.heading, *self.values])) + (4 if self.group else 2)


def side_by_side(labels: Sequence[str], columns: Sequence[Column]) -> list[list[Column]]:
    """The columns, in as many tables as it takes to keep within the screen's width."""
    parts: list[list[Column]] = []
    room = 0
    for column in columns:
        if max(column.width, 4 + len(column.group)) > room:
            parts.append([])
            room = WIDTH - _margin(labels)
        parts[-1].append(column)
        room -= column.width
    return parts


def _margin(labels: Sequence[str]) -> int:
    return max((cells(label) for label in labels if cells(label) <= LABEL), default=0)


def table(labels: Sequence[str], columns: Sequence[Column]) -> Iterator[Row]:
    margin, group = _margin(labels), ""
    for part in side_by_side(labels, columns):
        above, used = "", margin
        for column in part:
            if (group := column.group or group) and (column.group or column is part[0]):
                above = pad(f"{above} ", used + (4 if column.group else 2)) + group
            used += column.width
        if above:
            yield row((above, "dim"), hang=None)
        yield row(" " * margin, (_cells(part, [column.heading for column in part]), "dim"), hang=None)
        for index, label in enumerate(labels):
            if cells(label) > LABEL:
                yield row((label, "name"))
                label = ""
            yield row((pad(label, margin), "name"), _cells(part, [column.values[index] for column in part]), hang=None)


def _cells(columns: Sequence[Column], texts: Sequence[str]) -> str:
    return "".join(" " * (column.width - cells(text)) + text for column, text in zip(columns, texts, strict=True))
