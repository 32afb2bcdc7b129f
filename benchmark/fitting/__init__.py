"""Fitting the ranker of `fusion` or `fusion+fewshot` on gold data."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from lexboard.benchmark.datasets import DATASETS, Gold, Source, load_for_fitting
from lexboard.benchmark.datasets.loading import registered_name
from lexboard.benchmark.results.folder import DEFAULT_FOLDER, ResultsFolder
from lexboard.systems import Candidate, Execution, InputError, Runtime
from lexboard.systems.builtin.fewshot.fused import FusedFeatures
from lexboard.systems.builtin.fusion import FusionFeatures
from lexboard.systems.builtin.fusion.weights import Weights, linear_score
from lexboard.systems.contract import Training
from lexboard.systems.engine.cache import Cache
from lexboard.systems.engine.predictor import Predictor
from lexboard.systems.engine.sweeps import assign
from lexboard.systems.errors import unknown
from lexboard.systems.instances import sentence_key
from lexboard.systems.languages import language

DEFAULT_DATASETS = ("lexmturk", "easier", "simplex-pb")
#: What gives each system's candidates and features.
SYSTEMS = {features.name: features for features in (FusionFeatures, FusedFeatures)}
FEATURE_GROUPS = ("lm", "meaning", "listed", "word", "form", "fewshot")


@dataclass(frozen=True, kw_only=True)
class FitOptions:
    """The options of `lexboard fit`."""

    system: str = "fusion"
    datasets: Sequence[Source] = DEFAULT_DATASETS
    #: The language of a user's files, or the one to take of a dataset that has several.
    lang: str | None = None
    columns: str | None = None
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
    examples = list(_examples(train))
    present = {name.partition("_")[0] for _, row, _ in examples for c in row for name in c.scores}
    groups = ["", *filter(present.__contains__, FEATURE_GROUPS)]
    fitted = {group: fit_listwise(examples, without=group) for group in groups}
    training = Training(
        tuple(dict.fromkeys(f"{part.gold.dataset}:train" for part in train)),
        frozenset(sentence_key(e.sentence) for part in train for e in part.gold.examples),
    )
    ablation = {
        group: {part.gold.name: part.accuracy(weights[part.gold.lang]) for part in dev}
        for group, weights in fitted.items()
    }
    return Fit(Weights(fitted[""], training), ablation)


def _examples(sets: list[Labelled]) -> Iterator[tuple[str, list[Candidate], list[int]]]:
    """Each instance's language, candidates and votes.

    A set without votes cannot tell a word's right form from a wrong one. So where its language
    also has a set with votes, it is left to rank only the forms that seem to fit.
    """
    voted = {each.gold.lang for each in sets if each.gold.has_votes}
    for each in sets:
        keeps_all = each.gold.has_votes or each.gold.lang not in voted
        for row, votes in zip(each.rows, each.votes, strict=True):
            kept = [at for at, c in enumerate(row) if keeps_all or c.scores["form_agrees"]]
            yield each.gold.lang, [row[at] for at in kept], [votes[at] for at in kept]


def labelled_sets(
    options: FitOptions, progress: Callable[[Gold, int], None]
) -> tuple[list[Labelled], list[Labelled]]:
    """The training sets and the development sets. Their features are cached."""
    if not (features := SYSTEMS.get(options.system)):
        raise unknown("system with a ranker", options.system, SYSTEMS)
    parts = list(_load(options))
    changes = assign(features, options.settings)
    results = ResultsFolder(options.out)
    results.create()
    train: list[Labelled] = []
    dev: list[Labelled] = []
    with closing(Cache(results.cache_path)) as cache:
        runtime = Runtime(options.execution, cache)
        for training, development in parts:
            predictor = Predictor(features, training.lang, changes, runtime)
            for sets, gold in (
                (train, training.sample(options.limit)),
                (dev, development.sample(max(options.limit // 3, 1))),
            ):
                if gold.examples:
                    rows = list(predictor.predict(gold.instances(), partial(progress, gold)).rows)
                    sets.append(Labelled(gold, rows, _votes(gold, rows)))
    return train, dev


def _languages(dataset: Source, lang: str | None) -> Sequence[str | None]:
    """The default sets keep their own languages, whichever is named for a user's file."""
    name = registered_name(dataset)
    if not name or (lang and name not in DEFAULT_DATASETS):
        return [lang]
    own = DATASETS[name].languages
    return list(filter(FusionFeatures.supports, own)) or own


def _load(options: FitOptions) -> Iterator[tuple[Gold, Gold]]:
    wanted = [(each, lang) for each in options.datasets for lang in _languages(each, options.lang)]
    for dataset, lang in wanted:
        gold, dev = load_for_fitting(dataset, lang, options.columns)
        if not gold.examples:
            raise InputError(f"{gold.dataset} has too few rows to fit on.")
        if not FusionFeatures.supports(gold.lang):
            raise unknown("language of fusion", gold.lang, FusionFeatures.languages)
        if not gold.has_answers:
            raise InputError(f"{gold.dataset} has no answers to fit on.")
        yield gold, dev


def _votes(gold: Gold, rows: list[list[Candidate]]) -> list[list[int]]:
    """Sets without votes list lemmas and forms alike, so there any fitting form of one counts."""
    pairs = zip(rows, gold.votes, strict=True)
    if gold.has_votes:
        return [[answers[candidate.word] for candidate in row] for row, answers in pairs]
    lemma = language(gold.lang).lemma
    votes = []
    for row, answers in pairs:
        lemmas = set(map(lemma, answers))
        votes.append([int(lemma(c.word) in lemmas and c.scores["form_agrees"] > 0) for c in row])
    return votes
