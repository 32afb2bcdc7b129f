"""Fitting the ranker of `fusion` on gold data."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from lexboard.benchmark.datasets.catalogue import load_gold, part_of
from lexboard.benchmark.datasets.gold import Gold
from lexboard.benchmark.results.folder import DEFAULT_FOLDER, ResultsFolder
from lexboard.systems import Candidate, Execution, InputError, Runtime
from lexboard.systems.builtin.fusion import FusionFeatures
from lexboard.systems.builtin.fusion.weights import Weights, linear_score
from lexboard.systems.contract import Training
from lexboard.systems.engine.cache import Cache
from lexboard.systems.engine.predictor import Predictor
from lexboard.systems.engine.sweeps import assign
from lexboard.systems.errors import unknown
from lexboard.systems.instances import sentence_key
from lexboard.systems.lexicons.forms import WordForms

DEFAULT_DATASETS = ("lexmturk", "easier", "simplex-pb")
FEATURE_GROUPS = ("lm", "meaning", "listed", "word", "form")


@dataclass(frozen=True, kw_only=True)
class FitOptions:
    """The options of `lexboard fit`."""

    datasets: Sequence[str | Path] = DEFAULT_DATASETS
    #: The language of a user's own files.
    lang: str | None = None
    #: The most training instances per dataset. A third as many are used of `dev`.
    limit: int = 450
    execution: Execution = field(default_factory=Execution)
    settings: dict[str, str] = field(default_factory=dict)
    #: The results folder whose cache keeps the features.
    out: Path | str = DEFAULT_FOLDER


@dataclass(frozen=True)
class Labelled:
    """A set's candidates with their features, and the votes for each."""

    gold: Gold
    rows: list[list[Candidate]]
    votes: list[list[int]]

    def accuracy(self, weights: dict[str, float]) -> float:
        """The share of instances whose best candidate has a vote."""
        score = partial(linear_score, weights)
        pairs = zip(self.rows, self.votes, strict=True)
        return sum(bool(r and v[r.index(max(r, key=score))]) for r, v in pairs) / len(self.rows)


@dataclass(frozen=True)
class Fit:
    weights: Weights
    #: Each development set's ACC@1 by the group of features left out, where "" is none.
    ablation: dict[str, dict[str, float]]


def fit(options: FitOptions, progress: Callable[[Gold, int], None] = lambda *_: None) -> Fit:
    """Fit on each dataset's `train` part, and measure on its `dev` part."""
    from lexboard.benchmark.fitting.listwise import fit_listwise

    train, dev = labelled_sets(options, progress)
    examples = [
        (s.gold.lang, row, v) for s in train for row, v in zip(s.rows, s.votes, strict=True)
    ]
    fitted = {group: fit_listwise(examples, without=group) for group in ("", *FEATURE_GROUPS)}
    training = Training(
        tuple(f"{part.gold.dataset}:train" for part in train),
        frozenset(sentence_key(e.sentence) for part in train for e in part.gold.examples),
    )
    ablation = {
        group: {part.gold.name: part.accuracy(weights[part.gold.lang]) for part in dev}
        for group, weights in fitted.items()
    }
    return Fit(Weights(fitted[""], training), ablation)


def labelled_sets(
    options: FitOptions, progress: Callable[[Gold, int], None]
) -> tuple[list[Labelled], list[Labelled]]:
    """The training sets and the development sets. Their features are cached."""
    wholes = list(_load(options))
    changes = assign(FusionFeatures, options.settings)
    results = ResultsFolder(options.out)
    results.create()
    train: list[Labelled] = []
    dev: list[Labelled] = []
    with closing(Cache(results.cache_path)) as cache:
        runtime = Runtime(options.execution, cache)
        for whole in wholes:
            predictor = Predictor(FusionFeatures, whole.lang, changes, runtime)
            for sets, split, limit in (
                (train, "train", options.limit),
                (dev, "dev", options.limit // 3),
            ):
                gold = part_of(whole, split).sample(max(limit, 1))
                if gold.examples:
                    rows = list(predictor.predict(gold.instances(), partial(progress, gold)).rows)
                    sets.append(Labelled(gold, rows, _votes(gold, rows)))
                elif sets is train:
                    raise InputError(f"{whole.dataset} has too few rows to fit on.")
    return train, dev


def _load(options: FitOptions) -> Iterator[Gold]:
    for dataset in options.datasets:
        if dataset == "tsar2022":
            raise InputError("TSAR-2022's test sets are for testing. Fit on other data.")
        gold = load_gold(dataset, None if dataset in DEFAULT_DATASETS else options.lang)
        if not FusionFeatures.supports(gold.lang):
            raise unknown("language of fusion", gold.lang, FusionFeatures.languages)
        if not gold.has_answers:
            raise InputError(f"{gold.dataset} has no answers to fit on.")
        yield gold


def _votes(gold: Gold, rows: list[list[Candidate]]) -> list[list[int]]:
    """Sets without votes list lemmas and forms alike, so there any fitting form of one counts."""
    pairs = zip(rows, gold.votes, strict=True)
    if gold.has_votes:
        return [[answers[candidate.word] for candidate in row] for row, answers in pairs]
    lemma = WordForms(gold.lang).lemma
    votes = []
    for row, answers in pairs:
        lemmas = set(map(lemma, answers))
        votes.append([int(lemma(c.word) in lemmas and c.scores["form_agrees"] > 0) for c in row])
    return votes
