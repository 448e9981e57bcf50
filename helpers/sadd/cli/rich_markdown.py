"""Markdown for a terminal."""

from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown, TableElement
from rich.table import Table


class _FoldingTable(TableElement):
    """Rich cuts off a word that is wider than its column, and takes a whole Japanese sentence for one word."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            for column in table.columns if isinstance(table, Table) else ():
                column.overflow = "fold"
            yield table


class TerminalMarkdown(Markdown):
    elements = Markdown.elements | {"table_open": _FoldingTable}
