"""Making boards of stored runs and published results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lexboard.benchmark import DATASETS
from lexboard.benchmark.datasets import Gold
from lexboard.benchmark.published.official import DATASET, PublishedResults
from lexboard.benchmark.results.entry import Entry
from lexboard.benchmark.results.folder import StoredRun
from lexboard.benchmark.results.history import CurrentGold, Use, current_golds
from lexboard.benchmark.results.submitted import with_origin
from lexboard.leaderboard.boards import Board, ranked


def load_boards(
    runs: Sequence[StoredRun],
    published: PublishedResults | None,
    langs: Sequence[str] = tuple(DATASETS[DATASET].languages),
    uses: Sequence[Use] = (),
) -> list[Board]:
    """A board per set of instances, in the order of first use, then what is published in `langs`.

    All runs on a set are scored against the gold that a run, or one of `uses`, used last.
    """
    uses = [*uses, *(Use(run.gold, run.record.created) for run in runs)]
    samples = {(u.gold.name, len(u.gold.examples)) for u in uses if u.gold.sampled_from}
    uses += _on_samples(uses, samples)
    sets = {lang: found for lang in langs if published and (found := published.on(lang))}
    boards = []
    for current in current_golds([*uses, *(Use(gold) for gold, _ in sets.values())]):
        gold, entries = current.gold, _stored_entries(runs, current)
        board = Board(gold, [], gold_changed=current.changed, number=current.number)
        if published and gold.lang in sets and sets[gold.lang][0].digest == gold.digest:
            entries = _merged(sets[gold.lang][1], entries)
            board = replace(board, gold_changed="", official_ranks=published.ranks[gold.lang])
        if entries:
            boards.append(replace(board, entries=ranked(entries)))
    return boards


def _merged(published: list[Entry], stored: list[Entry]) -> list[Entry]:
    """A recorded run gives way to the same run made here, and a stored copy to its original."""
    originals = {(entry.name, entry.record.signature) for entry in published}
    stored = [entry for entry in stored if (entry.name, entry.record.signature) not in originals]
    own = {entry.name for entry in stored if entry.record.execution}
    gives_way = [e for e in published if e.record.variant.recorded and e.record.label_as_run in own]
    return [entry for entry in published if entry not in gives_way] + stored


def _on_samples(uses: Sequence[Use], samples: set[tuple[str, int]]) -> Iterator[Use]:
    """What corrects a whole set corrects its samples."""
    for use in {use.gold.digest: use for use in sorted(uses, key=lambda u: u.time)}.values():
        for name, size in samples:
            if name == f"{use.gold.name}-{size}":
                yield Use(use.gold.sample(size), use.time)


def _stored_entries(runs: Sequence[StoredRun], current: CurrentGold) -> list[Entry]:
    """A run that was made again on other answers counts once."""
    own = [run for run in runs if run.gold.digest in current.digests]
    newest = {(run.record.label, run.record.is_submitted): run.gold.digest for run in own}
    entries = []
    for run in own:
        if newest[run.record.label, run.record.is_submitted] == run.gold.digest:
            has_namesake = (run.record.label, not run.record.is_submitted) in newest
            record = with_origin(run.record) if has_namesake else run.record
            entries.append(_scored(replace(run, record=record), current.gold))
    return entries


def _scored(run: StoredRun, gold: Gold) -> Entry:
    """Against a gold that may have been corrected since the run."""
    ids, record = [example.id for example in run.gold.examples], run.record
    words, pools = (dict(zip(ids, rows, strict=True)) for rows in (run.words, run.pools))
    if added := sum(example.id not in words for example in gold.examples):
        missed = f"the instances that were added later ({added}), which count as misses"
        record = replace(record, left_out=[*record.left_out, missed])
    ordered = ([rows.get(example.id, []) for example in gold.examples] for rows in (words, pools))
    return Entry.scored(record, gold, *ordered)
