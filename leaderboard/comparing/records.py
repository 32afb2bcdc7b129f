"""A comparison's figures as plain records, for DataFrames, CSV and JSON."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lexboard.benchmark.metrics import votes
from lexboard.benchmark.results.record import KINDS
from lexboard.leaderboard.analysis.misses import outcomes
from lexboard.leaderboard.analysis.slices import features
from lexboard.leaderboard.comparing.panels import Panel
from lexboard.leaderboard.tables.formats import Table, csv_line
from lexboard.systems import InputError
from lexboard.systems.engine.files import write_files

if TYPE_CHECKING:
    from lexboard.leaderboard.comparing.comparison import Comparison

Figures = dict[str, object]

_ENDINGS = (".csv", ".tsv", ".json", ".jsonl")


def identity(row: str, panel: Panel) -> Figures:
    """The fields that say which system and instances a record is about."""
    fields: Figures = {"system": row, "dataset": panel.dataset, "lang": panel.gold.lang}
    return fields | ({"slice": panel.slice} if panel.slice else {})


def score_records(comparison: "Comparison") -> Iterator[Figures]:
    """One for each system, set and metric."""
    for row in comparison.rows:
        for panel, metric in comparison.columns:
            if not (score := panel.scores(metric).get(row)):
                continue
            standing, record = score.standing, score.standing.entry.record
            low, high = score.interval or (None, None)
            best, worst = standing.rank_range or (None, None)
            wins, ties, losses = score.wins_ties_losses or (None, None, None)
            yield identity(row, panel) | {
                "metric": comparison.metric_label(metric),
                "score": score.value,
                "low": low,
                "high": high,
                "p": score.p,
                "split": panel.gold.split,
                "instances": len(panel.gold.examples),
                "run": record.label,
                "kind": KINDS[record.kind],
                "marks": "; ".join(record.marks),
                "seconds": record.seconds,
                "processor_seconds": record.processor_seconds,
                "rank": standing.rank,
                "best_rank": best,
                "worst_rank": worst,
                "baseline": comparison.baseline,
                "difference": score.difference,
                "system_wins": wins,
                "ties": ties,
                "system_losses": losses,
            }


def instance_records(comparison: "Comparison") -> Iterator[Figures]:
    """One for each system and instance. A dataset's own column never hides one of these fields."""
    for panel in comparison.panels:
        gold, metrics = panel.gold, panel.gold.usable(comparison.metrics)
        known = {name: feature.values(gold) for name, feature in features(gold).items()}
        for row, entry in panel.entries.items():
            if not (predictions := entry.predictions):
                continue
            kinds = outcomes(predictions, gold)
            scores = {comparison.metric_label(m): predictions.column(m).tolist() for m in metrics}
            for at, example in enumerate(gold.examples):
                answers = votes(example.answers, example.target).most_common()
                fields = identity(row, panel) | {
                    "id": example.id,
                    "sentence": example.sentence,
                    "target": example.target,
                    "candidates": list(predictions.words[at]),
                    "gold": [word for word, _ in answers],
                    "votes": [count for _, count in answers],
                    **{metric: column[at] for metric, column in scores.items()},
                    "outcome": kinds[at],
                }
                yield fields | {
                    f"dataset_{name}" if name in fields else name: values[at] if values else None
                    for name, values in known.items()
                }


def save(records: Sequence[Figures], file: Path) -> None:
    """In CSV and TSV, a list is written as JSON."""
    ending = file.suffix.lower()
    if ending not in _ENDINGS:
        raise InputError(f"The name of {file} must end in one of {', '.join(_ENDINGS)}.")
    if not records:
        raise InputError("Only the scores of these systems were published, not their predictions.")
    fields = list(dict.fromkeys(name for record in records for name in record))
    if ending == ".json":
        lines = [Table(fields, [], records=records).json(), "\n"]
    elif ending == ".jsonl":
        lines = [_json(record) + "\n" for record in records]
    else:
        rows = ([record.get(name) for name in fields] for record in records)
        cells = ([_json(cell) if isinstance(cell, list) else cell for cell in row] for row in rows)
        delimiter = "," if ending == ".csv" else "\t"
        lines = [csv_line(fields, delimiter), *(csv_line(row, delimiter) for row in cells)]
    write_files([(file, lines)])


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
