"""A comparison's table: in detail for one score, and with grouped columns for several."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from lexboard.benchmark.metrics import floored
from lexboard.benchmark.results.entry import Entry
from lexboard.leaderboard.analysis.misses import OUTCOMES, outcomes
from lexboard.leaderboard.boards import published_score
from lexboard.leaderboard.comparing.panels import Panel, Score
from lexboard.leaderboard.comparing.records import identity, score_records
from lexboard.leaderboard.tables.cells import ABSENT, Cell
from lexboard.leaderboard.tables.formats import Table, interval, p_value
from lexboard.leaderboard.tables.marks import BETTER, UNTESTED, WORSE, legend, marks_of

if TYPE_CHECKING:
    from lexboard.leaderboard.comparing.comparison import Comparison

_DETAILS = ("95% interval", "Rank", "Rank range", "Difference", "p (Holm)")
_COUNTS = ("Wins", "Ties", "Losses")


def score_table(comparison: "Comparison") -> Table:
    columns, names = comparison.columns, _names(comparison)
    header = ["System", *(comparison.metric_label(metric) for _, metric in columns)]
    rows: list[list[str]] = [
        [name, *(_cell(panel.scores(metric), name) for panel, metric in columns)] for name in names
    ]
    notes = list(_on_tests(comparison))
    if len(columns) == 1:
        ((panel, metric),) = columns
        header += [*_DETAILS, *_COUNTS]
        rows = [[*row, *_details(panel.scores(metric)[row[0]])] for row in rows]
        notes.insert(
            0,
            f"Difference, wins, ties and losses are each row's against {comparison.baseline}: "
            "a win is an instance on which the row's system has the higher score.",
        )
    groups = _groups(comparison, [panel for panel, _ in columns]) if len(columns) > 1 else []
    notes += [*legend(cell for row in rows for cell in row), *_on_runs(comparison)]
    return Table(header, rows, comparison.title, notes, groups, list(score_records(comparison)))


def miss_table(comparison: "Comparison") -> Table:
    """A row for each system and set, with the count of each outcome."""
    rows, records = [], []
    for panel in comparison.panels:
        for name in comparison.rows:
            if (entry := panel.entries.get(name)) and entry.predictions:
                found = Counter(outcomes(entry.predictions, panel.gold))
                counts = {outcome: found[outcome] for outcome in OUTCOMES}
                place = comparison.headings(panel)
                rows.append([Cell(name, _marks(entry)), *place, *map(str, counts.values())])
                records.append(identity(name, panel) | {"match": panel.gold.match} | counts)
    places = [""] * len(comparison.headings(comparison.panels[0]))
    notes = [
        "Instances by what became of the first candidate. Each counts once, in the first column "
        "that applies. The pool is every word that the system considered.",
        *legend(row[0] for row in rows),
    ]
    header = ["System", *places, *OUTCOMES.values()]
    return Table(header, rows, comparison.title, notes, records=records)


def _names(comparison: "Comparison") -> list[Cell]:
    """A mark that holds on every set stands at the name, and any other at its scores."""
    names = []
    for row in comparison.rows:
        first, *others = (_marks(p.entries[row]) for p in comparison.panels if row in p.entries)
        names.append(Cell(row, "".join(m for m in first if all(m in other for other in others))))
    return names


def _marks(entry: Entry) -> str:
    return marks_of(entry.record) + UNTESTED * (not entry.predictions)


def _cell(scores: dict[str, Score], name: Cell) -> Cell:
    if not (score := scores.get(name)):
        return Cell(ABSENT)
    marks = "".join(mark for mark in _marks(score.standing.entry) if mark not in name.marks)
    is_best = score.standing.rank == 1 and len(scores) > 1
    return Cell(floored(score.value), score.mark + marks, is_best)


def _details(score: Score) -> list[str]:
    cells = [interval(score.interval), score.standing.rank_text, score.standing.rank_range_text]
    if score.difference is not None:
        # The difference of the printed scores, so that the table adds up.
        baseline = published_score(score.value - score.difference)
        cells.append(f"{published_score(score.value) - baseline:+.4f}")
    if score.p is not None and score.wins_ties_losses:
        cells += [p_value(score.p), *map(str, score.wins_ties_losses)]
    return cells + [""] * (len(_DETAILS) + len(_COUNTS) - len(cells))


def _groups(comparison: "Comparison", panels: Sequence[Panel]) -> list[tuple[str, ...]]:
    groups = list(map(comparison.headings, panels))
    return [("",) * len(groups[0]), *groups]


def _on_tests(comparison: "Comparison") -> Iterator[str]:
    columns, baseline = comparison.columns, comparison.baseline
    tested = {p for p, metric in columns for s in p.scores(metric).values() if s.p is not None}
    if tested:
        family = "each column" if len(columns) > 1 else "the table"
        yield (
            f"{BETTER} and {WORSE}: significantly above and below {baseline} (two-sided paired "
            f"permutation test over sentences, p < 0.05 after Holm's correction for the tests "
            f"against {baseline} in {family})."
        )
    untested = [panel for panel in comparison.panels if panel not in tested]
    if untested and len(comparison.rows) > 1:
        places = (", ".join(comparison.headings(panel)) for panel in untested)
        where = f" in {_listed(places)}" if tested else ""
        yield f"No system could be tested against {baseline}{where}."


def _on_runs(comparison: "Comparison") -> Iterator[str]:
    """What a row's name does not say of its runs."""
    places: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for panel in comparison.panels:
        place = ", ".join(comparison.headings(panel)[: -1 if panel.slice else None])
        for row, entry in panel.entries.items():
            if entry.name != row:
                places[row, f"Run as ({', '.join(entry.record.variant.parts)})"][place] = None
            if steps := entry.record.left_out:
                places[row, f"Left out ({'; '.join(steps)})"][place] = None
    rows = defaultdict(list)
    for (row, remark), where in places.items():
        rows[f"{remark} in {_listed(where)}" if any(where) else remark].append(row)
    return (f"{remark}: {_listed(names)}." for remark, names in rows.items())


def _listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
