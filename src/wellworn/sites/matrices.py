"""Cost matrices as people keep them: square, with or without names, or one leg a row."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse, islice

import numpy as np

from wellworn.errors import InputError
from wellworn.files import Grid, Table, naming
from wellworn.files.grid import count_titles
from wellworn.files.numbers import Notation, UnreadableError, looks_numeric
from wellworn.files.table import find_header
from wellworn.sites.layout import SPELLINGS, Layout
from wellworn.sites.metrics import Floats
from wellworn.sites.sites import MAX_MATRIX_STOPS, check_size

NOT_A_PROBLEM = (
    "A list of stops needs a header with lat and lon or x and y (--lat, --lon, --x and --y name "
    "other titles), or else --sites or --matrix"
)


@dataclass(frozen=True)
class Matrix:
    grid: Grid
    names: list[str]
    costs: Floats
    """NaN where the file has no cost, which matters only once a day needs that leg."""
    lines: Sequence[int]

    @cached_property
    def rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names)}

    def among(self, names: Sequence[str]) -> Floats:
        """The costs between these names, which may repeat."""
        check_size(len(names), matrix=True)
        rows = [self.rows[name] for name in names]
        costs = self.costs[np.ix_(rows, rows)]
        if np.isnan(costs).any():
            origin, target = np.argwhere(np.isnan(costs))[0]
            raise self.grid.error(
                self.lines[rows[origin]],
                f"the cost from {names[origin]!r} to {names[target]!r} is missing; write inf to "
                'forbid that leg, or forbid every empty one with --forbidden ""',
            )
        return costs


@dataclass(frozen=True)
class _Shape:
    """Where the numbers begin, and the names of their rows and columns."""

    top: int
    left: int
    origins: list[str]
    targets: list[str]


def read_matrix(grid: Grid, layout: Layout) -> Matrix:
    given = layout.forbidden
    marks = [] if given is None else [given] if isinstance(given, str) else np.ravel(given).tolist()
    forbidden = {str(mark).casefold() for mark in marks}
    with naming(grid.source):
        matrix = _legs(grid, forbidden) or _square(grid, forbidden)
    costs = matrix.costs
    if not marks and (costs.diagonal() == -1).all() and (costs == -1).sum() > len(costs):
        raise InputError(
            f"{grid.source}: -1 stands on the diagonal and off it, so it may mean 'never'; say "
            "--forbidden -1 if it does, or --forbidden inf if it is a cost"
        )
    costs[np.isin(costs, Notation(thousands=False).parse(list(forbidden)))] = np.inf
    np.fill_diagonal(costs, np.nan_to_num(costs.diagonal(), nan=0, posinf=np.inf, neginf=0))
    return matrix


def _square(grid: Grid, forbidden: set[str]) -> Matrix:
    shape = _shape(grid, forbidden)
    size = len(shape.origins)
    costs, lines = np.empty((size, size)), []
    notation = _notation(grid, shape)
    columns = {name: column for column, name in enumerate(shape.targets)}
    order = np.array([columns[name] for name in shape.origins])
    for row, (line, cells) in enumerate(islice(grid.rows(), shape.top, None)):
        if any(cells[shape.left + size :]):
            raise grid.error(line, f"there are more than {size} costs")
        cells = (cells[shape.left :] + [""] * size)[:size]
        values = notation.parse(cells)
        for column in np.flatnonzero(np.isnan(values)).tolist():
            if column == order[row]:
                continue  # People put all sorts of marks on the diagonal.
            if cells[column].casefold() in forbidden:
                values[column] = np.inf
            elif cells[column]:
                leg = f"the cost from {shape.origins[row]!r} to {shape.targets[column]!r}"
                advice = "if that means 'never', declare it with --forbidden"
                raise grid.error(line, f"{leg} is {cells[column]!r}, not a number; {advice}")
        costs[row] = values[order]
        lines.append(line)
    return Matrix(grid, shape.origins, costs, lines)


def _notation(grid: Grid, shape: _Shape) -> Notation:
    body = (cells[shape.left :] for _, cells in islice(grid.rows(), shape.top, None))
    marked = (cells for cells in body if "." in (text := "".join(cells)) or "," in text)
    try:
        return grid.notation(cell for cells in marked for cell in cells)
    except UnreadableError as error:
        line = next(line for line, cells in grid.rows() if error.cell in cells)
        raise grid.error(line, error) from None


def _shape(grid: Grid, forbidden: set[str]) -> _Shape:
    """Tell from the first row, the first column and the diagonal which of them hold names."""
    top, left, width = _block(grid)
    check_size(width - 1, matrix=True)
    line, header = grid.head[top][0], list(map(str, grid.head[top][1][left : left + width]))
    side: list[str] = []
    diagonal: set[str] = set()
    below: set[str] = set()
    above: set[str] = set()
    for row, (_, cells) in enumerate(islice(grid.rows(), top, top + MAX_MATRIX_STOPS + 2)):
        side.append("".join(cells[left : left + 1]))
        diagonal.add("".join(cells[left + row : left + row + 1]))
        below.update(cells[left + row - 1 : left + row] if row else ())
        above.update(cells[left + row + 1 : left + row + 2])

    height, across = len(side), list(filter(None, header))
    targets = across if len(across) < width else across[1:]
    worded_top, worded_side = (_is_worded(edge[1:], forbidden) for edge in (header, side))
    cornered = len(across) < width or _is_worded(header[:1], forbidden)
    same_names = len(set(targets)) == width - 1 > 0 and sorted(targets) == sorted(side[1:])
    if same_names and cornered and not worded_top and len(diagonal) == 1:
        raise grid.error(
            line,
            "this row could be names or costs; put a word in its first cell if it holds names, "
            "or zeros on the diagonal if it holds costs",
        )
    alike = height == width or not set(targets).isdisjoint(side[1:])
    if (same_names and cornered) or (worded_top and worded_side and alike):
        return _named(grid, line, _Shape(top + 1, left + 1, side[1:], targets))
    # With names on one edge only, it takes an idle diagonal to tell a matrix from a list.
    idle = {"", "0", "0.0", "0,0", "-", "inf", *forbidden}
    if height - 1 == width == len(across) and below <= idle:
        return _named(grid, line, _Shape(top + 1, left, across, across))
    if height == width - 1 and worded_side and not worded_top and above <= idle:
        return _named(grid, line, _Shape(top, left + 1, side, side))
    if height != width:
        count = f"{height:,}" if height <= MAX_MATRIX_STOPS else "that many"
        raise InputError(f"{count} rows of {width} cells are no square matrix. {NOT_A_PROBLEM}")
    if all(_is_worded([cell], forbidden) for cell in side):
        raise grid.error(line, f"the rows begin with names, below no header. {NOT_A_PROBLEM}")
    numbers = list(map(str, range(width)))
    return _Shape(top, left, numbers, numbers)


def _block(grid: Grid) -> tuple[int, int, int]:
    """The first row, the first column and the width of what lies below any titles."""
    filled = [[column for column, cell in enumerate(cells) if cell] for _, cells in grid.head]
    widest = max(map(len, filled))

    def is_title(index: int) -> bool:
        first = filled[index][0]
        narrow = 2 * len(filled[index]) <= widest and not (first and widest == 2)
        return narrow and not looks_numeric(grid.head[index][1][first])

    top = next(filterfalse(is_title, range(len(filled))))
    left = min(columns[0] for columns in filled[top:])
    return top, left, max(columns[-1] for columns in filled[top:]) + 1 - left


def _is_worded(cells: list[str], forbidden: set[str]) -> bool:
    marks = {"", "-", "inf", "nan", *forbidden}
    return not all(looks_numeric(cell) or cell.casefold() in marks for cell in cells)


def _named(grid: Grid, line: int, shape: _Shape) -> _Shape:
    if set(shape.origins) != set(shape.targets):  # Headers are often typed in another case.
        spelled = {name.casefold(): name for name in shape.origins}
        shape = replace(shape, targets=[spelled.get(t.casefold(), t) for t in shape.targets])
    for names, others, fault in (
        (shape.origins, shape.targets, "a row but no column"),
        (shape.targets, shape.origins, "a column but no row"),
    ):
        if odd := set(names) - set(others):
            raise grid.error(line, f"{min(odd)!r} names {fault} of the matrix. {NOT_A_PROBLEM}")
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"the matrix names {repeated[0]!r} twice")
    return shape


def _legs(grid: Grid, forbidden: set[str]) -> Matrix | None:
    """A table of from, to and cost, as road services export them."""
    header = find_header(grid, SPELLINGS["from"] + SPELLINGS["to"])
    if header is None:
        return None
    titles = list(filter(None, grid.head[header][1]))
    if len(titles) != 3 or not all(count_titles(titles, SPELLINGS[end]) for end in ("from", "to")):
        return None
    table = Table.of(grid, header)
    ends = [table.require(end, SPELLINGS[end]) for end in ("from", "to")]
    origins, targets = map(table.texts, ends)
    cost = next(title for title in titles if title not in ends)
    table.columns[cost] = ["inf" if c.casefold() in forbidden else c for c in table.columns[cost]]
    rows = {name: row for row, name in enumerate(dict.fromkeys(origins + targets))}
    check_size(len(rows), matrix=True)
    places = np.array(
        [rows[a] * len(rows) + rows[b] for a, b in zip(origins, targets, strict=True)]
    )
    values = table.numbers(cost, empty=np.nan)
    costs = np.full((len(rows), len(rows)), np.inf if "" in forbidden else np.nan)
    np.fill_diagonal(costs, 0)
    costs.flat[places] = values
    if len(clashes := np.flatnonzero((costs.flat[places] != values) & ~np.isnan(values))):
        row = int(clashes[0])
        raise table.error(row, f"the leg from {origins[row]!r} to {targets[row]!r} has two costs")
    lines = dict(zip(targets + origins, [*table.lines] * 2, strict=True))
    return Matrix(grid, list(rows), costs, [lines[name] for name in rows])
