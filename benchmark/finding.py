"""Finding the predictions that a name, a run, a file or a table has for a set of instances."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import ClassVar

from lexboard.benchmark.datasets import Gold
from lexboard.benchmark.datasets.reading import source_name
from lexboard.benchmark.published.official import DATASET, PublishedResults
from lexboard.benchmark.results.entry import Entry
from lexboard.benchmark.results.folder import ResultsFolder, StoredRun
from lexboard.benchmark.results.marks import seen_instances
from lexboard.benchmark.results.outcomes import Success
from lexboard.benchmark.results.record import Record
from lexboard.benchmark.results.variant import Variant
from lexboard.benchmark.scoring import FileScore, match_predictions, matching_notes
from lexboard.systems import Candidate, InputError, Submission, list_systems
from lexboard.systems.adapters import Given, as_system, is_file, name_of, subclass
from lexboard.systems.composing import Ensemble
from lexboard.systems.contract import Training
from lexboard.systems.engine.fingerprints import digest
from lexboard.systems.errors import unknown

Rows = Sequence[list[Candidate]]


class GivenRun(Given):
    """Ready predictions for one set of instances, with what is known of them."""

    record: ClassVar[Record]
    #: The run, if the results folder has it already.
    stored: ClassVar[StoredRun | None]

    def left_out(self) -> list[str]:
        return self.record.left_out


@dataclass
class Finder:
    """Makes systems for one set of instances."""

    gold: Gold
    results: ResultsFolder
    published: PublishedResults
    note: Callable[[str], None]
    _found: dict[tuple[object, str], tuple[object, type[Submission]]] = field(default_factory=dict)

    def find(self, source: object, name: str = "") -> type[Submission]:
        """Raises `InputError` if the source has no predictions for these instances."""
        key = source if isinstance(source, str) else id(source), name
        if key not in self._found:
            self._found[key] = source, self._find(source, name)
        return self._found[key][1]

    def _find(self, source: object, name: str) -> type[Submission]:
        if isinstance(source, str):
            return self._by_name(source, name)
        if isinstance(source, Success | StoredRun):
            return self._stored(source.run if isinstance(source, Success) else source, name)
        is_table = isinstance(source, Iterable) and not isinstance(source, bytes | Set)
        if isinstance(source, os.PathLike) or (is_table and not callable(source)):
            return self._table(source, name or name_of(source))
        system = as_system(source, name)
        members, lang = system.members if issubclass(system, Ensemble) else {}, self.gold.lang
        for member in map(self.find, members.values()):
            if not member.supports(lang):
                raise InputError(f"{member.name} cannot run in '{lang}': {member.refusal(lang)}.")
        return system

    def _by_name(self, text: str, name: str) -> type[Submission]:
        if system := (registered := list_systems()).get(text):
            return as_system(system, name)
        if is_file(text):
            return self._table(text, name or name_of(text))
        labels = list(registered)
        for whole, entry in self._published():
            if entry.name == text:
                return self._entry(entry, whole, name)
            labels += [entry.name] * bool(entry.predictions)
        runs = self.results.current_runs()
        if named := [run for run in runs if run.record.label == text]:
            return self._stored(max(named, key=self._fit), name)
        error = unknown("system", text, [*labels, *(run.record.label for run in runs)])
        raise InputError(
            f"{error} These have predictions for {self.gold.name}, or can make them. A system of "
            f"your own needs --plugin FILE. {self.published.warning or ''}".strip()
        )

    def _published(self) -> Iterator[tuple[Gold, Entry]]:
        gold = self.gold
        is_their_set = (gold.dataset, gold.split) == (DATASET, "test") and not gold.is_own
        if is_their_set and (found := self.published.on(gold.lang)):
            yield from ((found[0], entry) for entry in found[1])

    def _fit(self, run: StoredRun) -> tuple[bool, bool, str]:
        return run.gold.digest == self.gold.digest, self._covers(run.gold), run.record.created

    def _covers(self, other: Gold) -> bool:
        ids = {example.id for example in other.examples}
        return other.lang == self.gold.lang and all(e.id in ids for e in self.gold.examples)

    def _stored(self, run: StoredRun, name: str) -> type[GivenRun]:
        if not self._covers(run.gold):
            raise InputError(f"{run.record.label} ran on {run.gold.name}, not {self.gold.name}.")
        system = self._taken_over(run.record, run.gold, run.candidates(), name)
        if system.record is run.record and run.folder.parents[2] == self.results.path:
            system.stored = run
        return system

    def _entry(self, entry: Entry, whole: Gold, name: str) -> type[GivenRun]:
        if not (predictions := entry.predictions):
            raise InputError(f"Only the scores of {entry.name} were published, not its words.")
        rows = [
            [Candidate(word, offered=word in words) for word in dict.fromkeys([*words, *pool])]
            for words, pool in zip(predictions.words, predictions.pools, strict=True)
        ]
        record = replace(entry.record, created=datetime.now(UTC).isoformat())
        return self._taken_over(record, whole, rows, name)

    def _taken_over(self, record: Record, whole: Gold, rows: Rows, name: str) -> type[GivenRun]:
        """A run on these instances or on more. Its times and counts hold only for all of them."""
        by_id = dict(zip((example.id for example in whole.examples), rows, strict=True))
        is_same_set = whole.digest == self.gold.digest
        if name or not is_same_set:
            signature = self._signature(name or record.system, "from", digest(record.signature))
            record = replace(record, signature=signature, created=datetime.now(UTC).isoformat())
        if name:
            record = replace(record, system=name, variant=Variant())
        if not is_same_set:
            seen = seen_instances([Training(tuple(record.trained_on))], self.gold)
            record = replace(
                record,
                seen_instances=seen or min(record.seen_instances, len(self.gold.examples)),
                stage_seconds={},
                processor_seconds=None,
                counts={},
                command="",
            )
        return self._given(record, [by_id[example.id] for example in self.gold.examples])

    def _table(self, source: object, name: str) -> type[GivenRun]:
        matching = match_predictions(source, self.gold)
        if FileScore(self.gold, matching, {}).is_gold_itself:
            raise InputError(f"{source_name(source)} holds the gold answers, not predictions.")
        for note in matching_notes(matching):
            self.note(f"{name}, on {self.gold.name}: {note}")
        by_id = dict(zip((e.id for e in self.gold.examples), matching.predictions, strict=True))
        signature = self._signature(name, "predictions", digest(by_id))
        rows = [list(map(Candidate, words)) for words in matching.predictions]
        return self._given(Record(system=name, signature=signature, kind="own"), rows)

    def _signature(self, name: str, key: str, content: str) -> str:
        return f"{name}|data:{self.gold.name}@{self.gold.digest}|{key}:{content[:12]}"

    def _given(self, record: Record, rows: Rows) -> type[GivenRun]:
        training = Training(
            tuple(record.trained_on), frozenset(), record.is_after_gold, record.seen_instances
        )
        by_instance = dict(zip(self.gold.instances(), rows, strict=True))
        return subclass(
            GivenRun,
            record.label,
            record=record,
            stored=None,
            rows=by_instance,
            learnt_from=training,
        )
