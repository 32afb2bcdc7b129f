"""What the page's scripts get: a summary of each sheet, and its details in a file of their own."""

from collections import Counter
from typing import Any

from lexboard.benchmark.datasets import Example, Gold
from lexboard.benchmark.metrics import floored
from lexboard.benchmark.results.entry import Predictions
from lexboard.benchmark.results.record import Record
from lexboard.leaderboard.analysis.misses import OUTCOMES, outcomes
from lexboard.leaderboard.analysis.slices import Slice, features, slices
from lexboard.leaderboard.boards import published_score
from lexboard.leaderboard.site.sheets import Sheet
from lexboard.leaderboard.standings import Standing
from lexboard.leaderboard.tables.exports import view
from lexboard.leaderboard.tables.formats import duration

Json = dict[str, Any]

#: Parts of speech would need a model.
_SLICED_BY = ("frequency", "length", "agreement")


def summary(sheet: Sheet) -> Json:
    """What the page itself carries: all that the tables and plots need."""
    columns, official_ranks = [*sheet.metrics, *sheet.languages], sheet.official_ranks
    systems = [
        _row(standing, columns)
        | {"officialRank": official_ranks.get(standing.entry.name)}
        | (_about(standing) if sheet.board else {})
        for standing in sheet.standings
    ]
    return {
        "title": sheet.title,
        "isOverall": not sheet.board,
        "metric": sheet.metric,
        "columns": columns,
        "choices": {key: vars(choice) for key, choice in sheet.choices.items()},
        "human": sheet.board and sheet.board.human_agreement,
        "systems": systems,
    }


def _row(standing: Standing, columns: list[str]) -> Json:
    record = standing.entry.record
    return {
        "name": record.label,
        "credit": record.credit,
        "kind": record.kind,
        "kinds": _kinds(record),
        "scores": [published_score(standing.entry.metrics[name]) for name in columns],
    }


def _kinds(record: Record) -> list[str]:
    """Each choice of the page's Kind that shows this row."""
    ran_here = bool(record.execution) and not record.variant.recorded
    return sorted({record.kind, *["own"] * ran_here, *["later"] * record.is_after_gold})


def _about(standing: Standing) -> Json:
    record = standing.entry.record
    return {
        "nameAsRun": record.label_as_run,
        "rank": standing.rank_text,
        "seenInstances": record.seen_instances,
        "leftOut": record.left_out,
        "counts": record.counts,
        "rankRange": standing.rank_range_text,
        "intervals": {
            m: list(map(published_score, pair)) for m, pair in standing.intervals.items()
        },
        "description": record.description,
        "link": web_link(record.link),
        "trainedOn": record.trained_on,
        "deviations": record.deviations,
        "settings": record.settings | record.execution,
        "signature": record.signature,
        "command": record.command,
        "seconds": record.seconds,
        "time": duration(record.seconds),
        "processorSeconds": record.processor_seconds,
        "processorTime": duration(record.processor_seconds),
        "stages": [[name, s, duration(s)] for name, s in record.stage_seconds.items()],
        "hardware": record.hardware,
    }


def web_link(link: str) -> str:
    """A link that is safe to follow, or none."""
    return link if link.startswith(("https://", "http://")) else ""


def details(sheet: Sheet, with_instances: bool) -> Json:
    """The pieces of the downloads, each system's analysis and, if wanted, the instances.

    Its lists follow the rows of the summary.
    """
    downloads = {
        key: view(sheet.title, sheet.standings, [sheet.metric, *choice.names], sheet.official_ranks)
        for key, choice in sheet.choices.items()
    }
    if not (board := sheet.board):
        return {"downloads": downloads}
    gold = board.gold
    names = [standing.entry.name for standing in sheet.standings]
    sliced = {} if board.is_hidden else _sliced(gold)
    analyses: list[Json] = [{"p": list(map(s.p_values.get, names))} for s in sheet.standings]
    for analysis, standing in zip(analyses, sheet.standings, strict=True):
        if (predictions := standing.entry.predictions) and not board.is_hidden:
            analysis["outcomes"] = _outcomes(predictions, gold)
            analysis["slices"] = _slices(predictions, sheet.metric, sliced)
            if with_instances:
                analysis["words"] = ["\t".join(row) for row in predictions.words]
    instances = list(map(_instance, gold.examples, gold.votes)) if with_instances else None
    return {"downloads": downloads, "analyses": analyses, "instances": instances}


def _sliced(gold: Gold) -> dict[str, list[Slice]]:
    """A dataset's own columns may be private, also where they have a feature's name."""
    own = {name for example in gold.examples for name in example.extras}
    return {features(gold)[by].title: slices(gold, by) for by in _SLICED_BY if by not in own}


def _outcomes(predictions: Predictions, gold: Gold) -> list[tuple[str, int]]:
    counts = Counter(outcomes(predictions, gold))
    return [(words, counts[key]) for key, words in OUTCOMES.items()]


def _slices(predictions: Predictions, metric: str, sliced: dict[str, list[Slice]]) -> Json:
    scores = predictions.column(metric)
    return {
        title: [
            (part.label, len(part.members), floored(scores[part.members].mean())) for part in parts
        ]
        for title, parts in sliced.items()
        if parts
    }


def _instance(example: Example, answers: Counter[str]) -> Json:
    sentence = example.sentence
    if example.span:
        start, end = example.span
        parts = [sentence[:start], sentence[start:end], sentence[end:]]
    else:
        parts = [f"{sentence} (", example.target, ")"]
    return {"parts": parts, "gold": answers.most_common()}
