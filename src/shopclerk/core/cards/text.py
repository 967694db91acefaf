"""A card where HTML can't be shown: lines and tables of words, with links and actions in their places."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest
from typing import TYPE_CHECKING
from unicodedata import east_asian_width

from markupsafe import Markup

from shopclerk.core.cards.card import Action
from shopclerk.core.text import is_link, one_line

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_WIDEST = 50  # a longer cell overflows, so that one long text doesn't widen every row


def markdown_parser() -> "MarkdownIt":
    """Imported on first use: every command defines cards, and few draw one."""
    from shopclerk.core.cards.markdown import MARKDOWN

    return MARKDOWN


@dataclass(frozen=True)
class Link:
    label: str
    url: str


Piece = str | Link | Action
Cell = list[Piece]


class CardText:
    """What a template's `as_text(out)` macro writes to.

    A part is words, a number, a link or an action. One that is empty, None or false is left out. Lines and
    cells begin only where a call begins them, so a line break in a product's name begins none.
    """

    def __init__(self) -> None:
        self.rows: list[list[Cell]] = []  # a line is a row of one cell

    def line(self, *parts: object) -> None:
        self.rows.append([_cell(parts, " · ")])

    def lines(self, *parts: object) -> None:
        for part in parts:
            self.line(part)

    def row(self, *cells: object) -> None:
        """Rows that follow each other make a table. A cell is a part, or a list of parts."""
        self.rows.append([_cell(cell if isinstance(cell, list) else [cell], ", ") for cell in cells])

    def cell(self, *parts: object) -> None:
        """Adds a cell to the last row."""
        self.rows[-1].append(_cell(parts, ", "))

    def link(self, label: str, url: str) -> Link | None:
        """A part, if `url` is a web address or a path."""
        return Link(_words(label), _words(url)) if is_link(url) else None

    def markdown(self, source: str) -> None:
        row: list[Cell] | None = None
        marker = ""
        for token in markdown_parser().parse(source):
            if token.type == "tr_open":
                self.rows.append(row := [])
            elif token.type == "table_close":
                row = None
            elif token.type == "list_item_open":
                marker = f"{token.info}{token.markup} " if token.info else "- "
            elif token.type != "inline":
                self.lines(*token.content.splitlines())
            elif row is not None:
                row.append([piece for line in _inline(token, "") for piece in line])
            else:
                self.rows += [[line] for line in _inline(token, marker)]
                marker = ""

    def format(
        self, link: Callable[[Link], str], action: Callable[[Action], str], aligned: bool
    ) -> list[str]:
        """`link` and `action` write those pieces. `aligned` pads a table's columns, for a terminal."""

        def write(piece: Piece) -> str:
            if isinstance(piece, Action):
                return f" {action(piece)} "
            return link(piece) if isinstance(piece, Link) else piece

        rows = ([one_line("".join(map(write, cell))) for cell in row] for row in self.rows)
        lines: list[str] = []
        for is_table, group in groupby(filter(any, rows), lambda row: len(row) > 1):
            block = [*group]
            lines += table_lines(block, aligned) if is_table else (row[0] for row in block)
        return lines


def _words(part: object) -> str:
    """A template's macros and blocks return their words escaped for HTML."""
    return (part.unescape() if isinstance(part, Markup) else str(part)).strip()


def _cell(parts: Sequence[object], separator: str) -> Cell:
    cell: Cell = []
    for part in parts:
        if isinstance(part, Action):
            cell += [part] if part.enabled else []
        elif part is not None and part is not False:
            piece = part if isinstance(part, Link) else _words(part)
            if piece:
                cell += [separator, piece] if cell and not isinstance(cell[-1], Action) else [piece]
    return cell


def _inline(token: "Token", marker: str) -> list[Cell]:
    lines: list[Cell] = [[marker]]
    for child in token.children or ():
        if child.type in ("softbreak", "hardbreak"):
            lines.append([])
        elif child.type == "link_open":
            lines[-1].append(Link("", str(child.attrs["href"])))
        elif child.type == "link_close":
            lines[-1].append("")
        elif lines[-1] and isinstance(link := lines[-1][-1], Link):
            lines[-1][-1] = Link(link.label + child.content, link.url)
        else:
            lines[-1].append(child.content)
    return lines


def table_lines(rows: Sequence[Sequence[str]], aligned: bool = True) -> Iterator[str]:
    """Each row needs a cell with words. A column with nothing in it is left out."""
    escaped = ([cell.replace("|", "\\|") for cell in row] for row in rows)
    columns = [column for column in zip_longest(*escaped, fillvalue="") if any(column)]
    widths = [min(max(map(_width, column)), _WIDEST) if aligned else 0 for column in columns]
    for row in zip(*columns, strict=True):
        cells = [cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        while not cells[-1].strip():
            cells.pop()
        yield " | ".join(cells).rstrip()


def _width(text: str) -> int:
    return sum(2 if east_asian_width(char) in "WF" else 1 for char in text)
