"""Printing figures beside their targets, as Markdown."""


def start(title: str, *columns: str) -> None:
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}", flush=True)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def against(value: float, target: float | None, digits: int = 0) -> str:
    shown = f"{value:,.{digits}f}"
    return shown if target is None else f"{shown} (≤ {target:,g}{'' if value <= target else ', MISSED'})"
