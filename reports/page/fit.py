"""A fit table as a grid: a row for each set of like places, a column for each requirement."""

from dataclasses import dataclass

from jobexplain.model.report import FitCell, FitRow, FitTable
from jobexplain.schedulers.fit import WHOLE


@dataclass(frozen=True)
class Grid:
    table: FitTable
    overall: list[FitCell]  # requirements on the whole, such as a partition's time limit
    columns: list[tuple[str, str]]  # a requirement, and what the job needs of it
    rows: list[tuple[FitRow, list[FitCell | None]]]


def grid(table: FitTable) -> Grid:
    rows = [row for row in table.rows if row.places != WHOLE]
    cells = [{(cell.requirement, cell.needs): cell for cell in row.cells} for row in rows]
    columns = list(dict.fromkeys(column for by_column in cells for column in by_column))
    return Grid(
        table,
        overall=[cell for row in table.rows if row.places == WHOLE for cell in row.cells],
        columns=columns,
        rows=[(row, [by_column.get(column) for column in columns]) for row, by_column in zip(rows, cells, strict=True)],
    )
