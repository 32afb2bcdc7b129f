import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexboard.benchmark import RunOptions
from lexboard.leaderboard import run
from lexboard.systems import Candidate, InputError, Instance, Model, Runtime, list_systems, parts
from lexboard.systems.engine.predictor import Predictor
from lexboard.systems.languages import catalogue, register_language
from lexboard.systems.parts.ranking import by_reciprocal_rank

DOCS = Path(__file__).parents[3] / "docs"
BOUGHT = Instance.locate("The museum acquired three paintings.", "acquired", "en")


@pytest.fixture(autouse=True)
def _own_languages(monkeypatch):
    monkeypatch.setattr(catalogue, "_registered", {})


def giving(name, *words):
    def generator(runtime, instances):
        return [words] * len(instances)

    generator.__name__ = name
    return generator


def composed(*steps):
    return type("Composed", (parts.Composition,), {"name": "composed", "steps": lambda _: steps})


def predicted(system, instance=BOUGHT, **settings):
    return next(Predictor(system, instance.lang, settings, Runtime()).predict([instance]).rows)


def words(*steps, instance=BOUGHT):
    return [
        candidate.word for candidate in parts.Pipeline(*steps).propose(Runtime(), [instance])[0]
    ]


def test_generators_add_each_word_once_and_never_the_target():
    row = predicted(composed(giving("a", "Got", "acquíred", ""), giving("b", "won", "got")))
    assert [(c.word, c.sources) for c in row] == [("got", ("a", "b")), ("won", ("b",))]


def test_filters_keep_the_order():
    given = giving("a", "acquires", "acquiring", "purloined", "won", "got", "took", "had")
    not_got = parts.Keep(lambda _, word: word != "got")
    assert words(given, parts.OtherStem(), parts.Common(), not_got, parts.Top(2)) == ["won", "took"]


def test_ranks_are_averaged_and_ties_keep_the_first_order():
    def liking(_, word):
        return {"a": 0.1, "b": 0.4, "c": 0.3, "d": 0.2}[word]

    row = predicted(composed(giving("x", *"abcd"), parts.Rerank(parts.Order(), liking)))
    assert [c.word for c in row] == list("bacd")
    assert [c.scores["mean_rank"] for c in row] == [1.5, 2.5, 2.5, 3.5]
    assert row[0].scores["liking"] == 0.4


def test_reciprocal_ranks_are_summed_with_their_weights():
    rows = {"one": ["a", "b", "b", "c"], "two": [Candidate("a", offered=False), Candidate("c")]}
    fused = by_reciprocal_rank(rows, constant=1, weights={"two": 2})
    assert [(c.word, c.sources) for c in fused] == [
        ("c", ("one", "two")),
        ("a", ("one",)),
        ("b", ("one",)),
    ]
    assert [c.scores["reciprocal_rank"] for c in fused] == pytest.approx([5 / 4, 1 / 2, 1 / 3])


@given(st.lists(st.text(max_size=2), unique=True))
def test_a_ranking_fused_with_itself_is_unchanged(ranking):
    assert [c.word for c in by_reciprocal_rank({"a": ranking, "b": ranking})] == ranking


def test_fused_generators_take_turns_and_agreement_comes_first():
    both = parts.Fused(giving("a", "got", "won", "took"), giving("b", "had", "took"))
    row = predicted(composed(both))
    assert [c.word for c in row] == ["took", "got", "had", "won"]
    assert row[0].sources == ("a", "b")


def test_a_language_with_lemmas_alone_is_inflected_by_endings(write):
    forms = write("forms.tsv", "etxeak\tetxe\netxean\tetxe\ngelak\tgela\ngelan\tgela\n")
    register_language("eu", lemmas=forms, inflection="endings")
    instance = Instance.locate("Gelak handiak dira.", "Gelak", "eu")
    assert words(giving("a", "etxe", "etxean"), parts.Inflect(), instance=instance) == [
        "etxeak",
        "etxean",
    ]


def test_a_step_without_its_resource_is_left_out_and_named():
    ranking = parts.Rerank(parts.Frequency())
    system = composed(parts.Paraphrases(), giving("a", "පොත", "the"), parts.Inflect(), ranking)
    row = predicted(system, Instance.locate("මෙය නිවස යි.", "නිවස", "si"))
    assert [candidate.word for candidate in row] == ["පොත", "the"]
    assert system.blank({}, "si").left_out() == [
        "ppdb: Sinhala has no list of paraphrases",
        "inflection: Sinhala has no inflection",
        "ranking by frequency: Sinhala has no frequency list",
    ]


def test_a_plug_ins_thesaurus_opens_its_language_to_tuner(write):
    tuner = list_systems()["tuner"]
    assert (tuner.supports("eu"), tuner.why_not("eu")) == (False, "Basque has no thesaurus")
    thesaurus = write("th.dat", "UTF-8\nbizileku|1\n-|egoitza|etxe\n")
    register_language("eu", thesauri=[thesaurus], frequencies=write("n.tsv", "etxe\t1\n"))
    assert tuner.supports("eu")
    row = predicted(tuner, Instance.locate("Hau bizileku bat da.", "bizileku", "eu"))
    assert [candidate.word for candidate in row] == ["etxe", "egoitza"]


def test_spaces_between_chinese_words_are_not_shown_to_a_model():
    def sentence(runtime, instances):
        return [[i.sentence, i.sentence[i.end :]] for i in instances]

    row = predicted(
        composed(sentence), Instance.locate("我 用 new ipad 分外 高兴 。", "分外", "zh")
    )
    assert [candidate.word for candidate in row] == ["我用new ipad分外高兴。", "高兴。"]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (lambda: [parts.Inflect], r"write Inflect\(\)"),
        (lambda: [parts.Frequency()], "inside Rerank"),
        (lambda: ["LSPG"], "CandidatesOf"),
        (lambda: [parts.Rerank(parts.Top(1))], "Rerank takes scorers"),
        (
            lambda: [parts.MaskedWords(Model("some/name"))],
            "Make the model of MaskedWords a setting",
        ),
        (lambda: [lambda runtime, instances: ["word"]], "one list of words per instance"),
    ],
)
def test_a_part_in_the_wrong_place_is_explained(steps, message):
    with pytest.raises(InputError, match=message):
        predicted(composed(*steps()))


def test_the_manual_names_every_part():
    manual = (DOCS / "parts.md").read_text(encoding="utf-8")
    assert [name for name in parts.__all__ if f"`{name}" not in manual] == []


def from_the_manual(name):
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / "parts.md").read_text("utf-8"), re.DOTALL)
    (code,) = (block for block in blocks if f"class {name}(" in block)
    assert len([line for line in code.splitlines() if line]) < 10
    exec(code, names := {"__name__": "manual"})
    return names[name]


def test_the_manual_reranks_a_published_systems_candidates(data, out):
    report = run(RunOptions(systems=[from_the_manual("ShortLSPG"), "LSPG"], limit=3, out=out))
    rows = {success.run.record.system: success.run.words for success in report.successes}
    theirs = rows.pop("LSPG")
    (ours,) = rows.values()
    assert [list(row) for row in ours] == [sorted(row, key=len) for row in theirs] != theirs


def test_the_manual_mixes_inflects_and_reranks_two_generators(data):
    small = Model("distilbert/distilbert-base-uncased")
    row = predicted(from_the_manual("Mixed"), masked_model=small)
    assert {source for candidate in row for source in candidate.sources} == {"ppdb", "masked_lm"}
    assert "bought" in [candidate.word for candidate in row[:5]]
    assert "buy" not in [candidate.word for candidate in row]
