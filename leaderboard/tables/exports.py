"""A board as files to download."""

import json
from dataclasses import asdict

from lexboard.benchmark.metrics import MAIN_METRIC, METRICS, floored
from lexboard.benchmark.results.record import KINDS
from lexboard.leaderboard.boards import Board
from lexboard.leaderboard.standings import Standing
from lexboard.leaderboard.tables.formats import Table


def downloads(board: Board, standings: list[Standing]) -> dict[str, str]:
    """Each file's content by its extension."""
    return {
        "csv": "\ufeff" + _spreadsheet(board, standings).csv() + "\n",
        "json": json.dumps(_document(board, standings), ensure_ascii=False, indent=1) + "\n",
        "tex": _paper_table(board, standings).latex() + "\n",
    }


def _spreadsheet(board: Board, standings: list[Standing]) -> Table:
    metrics = board.gold.usable(METRICS)
    header = ["Rank", "Best rank", "Worst rank", "System", "Kind", *metrics]
    header += [f"{MAIN_METRIC} low", f"{MAIN_METRIC} high", "Seconds", "Hardware", "Signature"]
    rows = []
    for standing in standings:
        record, bounds = standing.entry.record, standing.intervals.get(MAIN_METRIC)
        row = [standing.rank_text, *map(str, standing.rank_range or ("", ""))]
        row += [record.label, KINDS[record.kind]]
        row += [floored(standing.entry.metrics[name]) for name in metrics]
        row += map(floored, bounds) if bounds else ["", ""]
        seconds = "" if record.seconds is None else f"{record.seconds:.3f}"
        rows.append([*row, seconds, record.hardware, record.signature])
    return Table(header, rows)


def _paper_table(board: Board, standings: list[Standing]) -> Table:
    rows = [
        [
            s.entry.name + " (unranked)" * (not s.rank),
            *(floored(s.entry.metrics[m]) for m in board.official),
        ]
        for s in standings
    ]
    return Table(["System", *board.official], rows, board.title)


def _document(board: Board, standings: list[Standing]) -> dict[str, object]:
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
