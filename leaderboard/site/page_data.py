"""What the page's scripts get: a summary of each board, and its details in a file of their own."""

from collections.abc import Sequence
from typing import Any

from lexboard.benchmark.metrics import MAIN_METRIC, METRICS, OFFICIAL, floored
from lexboard.benchmark.results.entry import Entry
from lexboard.benchmark.results.record import KINDS
from lexboard.leaderboard.boards import Board, published_score
from lexboard.leaderboard.overall import Overall
from lexboard.leaderboard.site.breakdowns import frequency_bands, length_bands, outcomes
from lexboard.leaderboard.standings import Standing
from lexboard.leaderboard.tables.formats import duration
from lexboard.systems import InputError, Instance

Json = dict[str, Any]


def _scores(entry: Entry) -> list[float | None]:
    return [published_score(entry.metrics[m]) if m in entry.metrics else None for m in METRICS]


def summaries(tables: Sequence[tuple[Board, list[Standing]]], overalls: Sequence[Overall]) -> Json:
    """What the page itself carries: all that the tables and plots need."""
    boards: Json = {
        board.id: {
            "title": board.title,
            "official": board.official,
            "human": board.human_agreement,
            "systems": list(map(_summary, standings)),
        }
        for board, standings in tables
    }
    for view in overalls:
        systems = [
            {"name": e.name, "kind": e.record.kind, "scores": _scores(e)} for e in view.entries
        ]
        title = f"{view.group}, overall"
        boards[view.id] = {
            "title": title,
            "official": OFFICIAL,
            "isOverall": True,
            "systems": systems,
        }
    return {"boards": boards, "first": next(iter(boards), None), "metrics": METRICS, "kinds": KINDS}


def _summary(standing: Standing) -> Json:
    record = standing.entry.record
    return {
        "name": record.label,
        "nameAsRun": record.label_as_run,
        "kind": record.kind,
        "rank": standing.rank_text,
        "seenInstances": record.seen_instances,
        "counts": record.counts,
        "rankRange": standing.rank_range_text,
        "scores": _scores(standing.entry),
        "intervals": {
            m: list(map(published_score, pair)) for m, pair in standing.intervals.items()
        },
        "description": record.description,
        "credit": record.credit,
        "link": web_link(record.link),
        "trainedOn": record.trained_on,
        "deviations": record.deviations,
        "settings": record.settings | record.execution,
        "signature": record.signature,
        "command": record.command,
        "seconds": record.seconds,
        "time": duration(record.seconds),
        "stages": [[name, s, duration(s)] for name, s in record.stage_seconds.items()],
        "hardware": record.hardware,
    }


def web_link(link: str) -> str:
    """A link that is safe to follow, or none."""
    return link if link.startswith(("https://", "http://")) else ""


def details(board: Board, standings: Sequence[Standing], with_instances: bool) -> Json:
    """Each system's tests and breakdowns and, if they may be shown, the instances themselves."""
    gold = board.gold
    bands = {"frequency": frequency_bands(gold), "length": length_bands(gold)}
    names = [standing.entry.name for standing in standings]
    systems: list[Json | None] = []
    for standing in standings:
        if not (predictions := standing.entry.predictions):
            systems.append(None)
            continue
        right = predictions.column(MAIN_METRIC)
        systems.append(
            {
                "p": [standing.p_values.get(name) for name in names],
                "outcomes": outcomes(predictions, gold),
                "words": ["\t".join(row) for row in predictions.words] if with_instances else None,
                **{
                    measure: [
                        [b.label, len(b.members), floored(right[b.members].mean())] for b in own
                    ]
                    for measure, own in bands.items()
                },
            }
        )
    return {"systems": systems, "instances": _instances(board) if with_instances else None}


def _instances(board: Board) -> list[Json]:
    rows = []
    for example, answers in zip(board.gold.examples, board.gold.votes, strict=True):
        try:
            found = Instance.locate(example.sentence, example.target, board.gold.lang)
            parts = [found.sentence[: found.start], found.target, found.sentence[found.end :]]
        except InputError:
            parts = [f"{example.sentence} (", example.target, ")"]
        rows.append({"parts": parts, "gold": answers.most_common()})
    return rows
