"""A leaderboard, or the part of it that the page shows, as files to download."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from lexboard.benchmark.metrics import METRICS, floored
from lexboard.benchmark.results.record import KINDS
from lexboard.leaderboard.boards import Board, published_score
from lexboard.leaderboard.standings import Standing
from lexboard.leaderboard.tables.cells import Cell
from lexboard.leaderboard.tables.formats import Table
from lexboard.leaderboard.tables.marks import legend, marks_of

_FORMATS = {"csv": "csv", "json": "json", "tex": "latex"}


def view(
    title: str,
    standings: Sequence[Standing],
    metrics: Sequence[str],
    official_ranks: Mapping[str, int] | None = None,
) -> dict[str, list[dict[str, Any]]]:
    """By extension, the fields of each `Piece` of a file. Its rows follow the standings."""
    table = _table(title, standings, metrics, official_ranks or {})
    return {ending: list(map(vars, table.pieces(form))) for ending, form in _FORMATS.items()}


def downloads(board: Board, standings: Sequence[Standing]) -> dict[str, str]:
    """The whole board's files by extension."""
    every = list(dict.fromkeys([board.metric, *board.gold.usable(METRICS)]))
    return {
        "csv": "\ufeff" + _table("", standings, every, {}).csv() + "\n",
        "json": json.dumps(_document(board, standings), ensure_ascii=False, indent=1) + "\n",
        "tex": _table(board.title, standings, board.main_metrics, {}).latex() + "\n",
    }


def _table(
    title: str, standings: Sequence[Standing], metrics: Sequence[str], official: Mapping[str, int]
) -> Table:
    """Nothing is in bold, since the page saves any choice of these rows."""
    names = [Cell(s.entry.name, marks_of(s.entry.record)) for s in standings]
    rows = [
        [name, *(floored(standing.entry.metrics[metric]) for metric in metrics)]
        for name, standing in zip(names, standings, strict=True)
    ]
    records = [_figures(standing, metrics, official) for standing in standings]
    return Table(["System", *metrics], rows, title, legend(names), records=records)


def _figures(
    standing: Standing, metrics: Sequence[str], official: Mapping[str, int]
) -> dict[str, object]:
    entry, record, main = standing.entry, standing.entry.record, metrics[0]
    best, worst = standing.rank_range or (None, None)
    bounds = standing.intervals.get(main)
    low, high = map(published_score, bounds) if bounds else (None, None)
    return {
        "Rank": standing.rank,
        "Best rank": best,
        "Worst rank": worst,
        **({"Official rank": official.get(entry.name)} if official else {}),
        "System": entry.name,
        "Kind": KINDS[record.kind],
        **{metric: published_score(entry.metrics[metric]) for metric in metrics},
        f"{main} low": low,
        f"{main} high": high,
        "Seconds": record.seconds and round(record.seconds, 3),
        "Hardware": record.hardware,
        "Signature": record.signature,
        "Marks": "; ".join(record.marks),
    }


def _document(board: Board, standings: Sequence[Standing]) -> dict[str, object]:
    gold = board.gold
    return {
        "dataset": gold.dataset,
        "lang": gold.lang,
        "split": gold.split,
        "instances": len(gold.examples),
        "human_agreement": board.human_agreement,
        "systems": [
            {
                "name": standing.entry.name,
                "rank": standing.rank,
                "rank_range": standing.rank_range,
                "settings_tried": board.settings_tried(standing.entry),
                "metrics": standing.entry.metrics,
                "intervals": standing.intervals,
                **asdict(standing.entry.record),
            }
            for standing in standings
        ],
    }
