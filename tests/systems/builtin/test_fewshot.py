import re
from dataclasses import replace

import pytest
import torch

from lexboard.benchmark import RunOptions, load_gold
from lexboard.benchmark.fitting import FitOptions, fit
from lexboard.leaderboard import run
from lexboard.systems import Execution, InputError, Instance, LexboardError, Model, Pool, Runtime
from lexboard.systems.builtin.fewshot import (
    FewShot,
    FewShotScores,
    FewShotWords,
    FitScores,
    Prompt,
    ReverseScores,
)
from lexboard.systems.builtin.fewshot.fused import FusedFeatures, FusionFewShot
from lexboard.systems.builtin.fewshot.prompt import SHIPPED, question
from lexboard.systems.builtin.fewshot.stages import load
from lexboard.systems.builtin.fusion import FusionFeatures
from lexboard.systems.builtin.fusion.weights import Weights
from lexboard.systems.engine.predictor import Predictor
from lexboard.systems.instances import sentence_key

SMALL = Model("HuggingFaceTB/SmolLM2-135M-Instruct").resolve("en", False)
SMALL_FUSION = {
    "masked_model": Model("distilbert/distilbert-base-uncased"),
    "encoder": Model("sentence-transformers/all-MiniLM-L6-v2"),
}
LANGUAGES = ["ca", "de", "en", "es", "fil", "fr", "it", "ja", "nl", "pt", "si", "zh"]
ENGLISH = Prompt.read("en")
SHORT = replace(ENGLISH, examples=ENGLISH.examples[-2:])
INSTANCES = [
    Instance.locate("They purchased a house by the sea.", "purchased", "en"),
    Instance.locate("Enormous waves hit the coast.", "Enormous", "en"),
]


@pytest.fixture(scope="module")
def runtime():
    return Runtime(Execution(device="cpu", precision="float32"))


@pytest.fixture(scope="module")
def found(runtime):
    return runtime.run(FewShotWords(SMALL, SHORT), INSTANCES)


def plain_text_score(runtime, before, text, ends_line=True):
    """From one forward pass over the whole text."""
    model = load(SMALL, runtime)
    asked, ids = model.tokenizer.encode(before), model.tokenizer.encode(f"{before} {text}")
    rows = model.network(torch.tensor([ids])).logits[0, len(asked) - 1 :].log_softmax(-1)
    ends = [t for text, t in model.tokenizer.get_vocab().items() if text.startswith("Ċ")]
    pieces = sum(row[token] for row, token in zip(rows, ids[len(asked) :], strict=False))
    return float(pieces + ends_line * rows[-1, ends].logsumexp(0))


def plain_score(runtime, instance, word):
    return plain_text_score(runtime, SHORT.opening + question(instance), word)


@pytest.fixture
def with_short_prompt(write):
    rows = (f"{i.sentence}\t{i.target}\t{answer}\n" for i, answer in SHORT.examples)
    return {"model": SMALL, "examples": write("short.tsv", "".join(rows))}


def test_the_search_finds_ten_words_in_order_and_no_form_of_the_target(found):
    assert "bought" in list(found[0])[:3] and {"huge", "large", "big"} & {*found[1]}
    assert not {"purchase", "purchased", "enormous"} & {*found[0], *found[1]}
    for words in found:
        assert len(words) == 10 and all(word.islower() for word in words)
        assert list(words.values()) == sorted(words.values(), reverse=True)


def test_the_scores_are_those_of_plain_forward_passes(runtime, found):
    word, score = found[1].copy().popitem()
    assert score == pytest.approx(plain_score(runtime, INSTANCES[1], word), abs=1e-3)
    pool = Pool(INSTANCES[0], ("snapped up", *found[0]))
    ((phrase, *others),) = runtime.run(FewShotScores(SMALL, SHORT), [pool])
    assert phrase == pytest.approx(plain_score(runtime, INSTANCES[0], "snapped up"), abs=1e-3)
    assert others == pytest.approx(list(found[0].values()), abs=1e-3)
    ((floored, best, *_),) = runtime.run(FewShotScores(SMALL, SHORT, phrase + 1), [pool])
    assert (floored, best) == pytest.approx((phrase + 1, others[0]), abs=1e-3)


def test_the_reverse_question_scores_the_target_as_each_words_answer(runtime):
    words = ("huge", "very big")
    (row,) = runtime.run(ReverseScores(SMALL, SHORT), [Pool(INSTANCES[1], words)])
    assert SHORT.reverse_opening.endswith("\n- slowed: hampered\n- take: usurp\n-")
    plain = [plain_text_score(runtime, f"{SHORT.reverse_opening} {w}:", "enormous") for w in words]
    assert row == pytest.approx(plain, abs=1e-3)


@pytest.mark.parametrize(
    ("sentence", "target", "before", "text"),
    [
        ("They purchased a house by the sea.", "purchased", "Sentence: They", "{} a house"),
        ("Enormous waves hit the coast.", "Enormous", "Sentence:", "{} waves hit"),
        ('It was "enormous".', "enormous", "Sentence: It was", '"{}".'),
    ],
)
def test_a_words_fit_includes_the_two_words_after_it(runtime, sentence, target, before, text):
    words = ("bought", "humongous")
    (row,) = runtime.run(FitScores(SMALL), [Pool(Instance.locate(sentence, target, "en"), words)])
    texts = (text.format(word.title() if target.istitle() else word) for word in words)
    plain = [plain_text_score(runtime, before, each, ends_line=False) for each in texts]
    assert row == pytest.approx(plain, abs=1e-3)


def test_only_the_best_words_are_ranked_again_and_phrases_come_later(
    runtime, found, with_short_prompt
):
    def predict(checked):
        settings = with_short_prompt | {"checked": checked}
        return list(Predictor(FewShot, "en", settings, runtime).predict(INSTANCES).rows)

    for words, unchecked, row in zip(found, predict(0), predict(4), strict=True):
        first = sorted(words, key=lambda word: 2.5 * (" " in word) - words[word])
        assert [c.word for c in unchecked] == first and row[4:] == unchecked[4:]
        scores = [words[c.word] - 2.5 * (" " in c.word) + c.scores["reverse"] / 2 for c in row[:4]]
        assert scores == sorted(scores, reverse=True)
        assert {c.word for c in row[:4]} == {*first[:4]}


def test_a_longer_search_of_one_instance_finds_no_better_words(runtime, found):
    (longer,) = runtime.run(FewShotWords(SMALL, SHORT, 25), INSTANCES[:1])
    assert dict(list(longer.items())[:10]) == pytest.approx(found[0], abs=1e-3)


@pytest.mark.parametrize(
    ("lang", "sentence", "target", "best"),
    [
        ("de", "Er kaufte ein neues Automobil.", "Automobil", "Auto"),
        ("zh", "他们购买了一所房子。", "购买", r"[\u4e00-\u9fff]+"),
    ],
)
def test_words_keep_their_case_and_their_script(runtime, lang, sentence, target, best):
    shipped = Prompt.read(lang)
    stage = FewShotWords(SMALL, replace(shipped, examples=shipped.examples[1:3]), 3)
    (words,) = runtime.run(stage, [Instance.locate(sentence, target, lang)])
    assert len(words) == 3 and re.fullmatch(best, next(iter(words))) and target not in words


def test_twelve_languages_have_examples_and_another_is_told_what_to_do(runtime):
    assert sorted(file.stem for file in SHIPPED.iterdir()) == LANGUAGES
    assert all(len(Prompt.read(lang).examples) >= 6 for lang in [*LANGUAGES, "pt-BR"])
    with pytest.raises(InputError, match=r"no examples in Swedish.*--set examples=FILE"):
        Predictor(FewShot, "sv", {"model": SMALL}, runtime)


def test_own_examples_may_be_gold_rows_and_count_as_seen(write, runtime):
    file = write("mine.tsv", "\ufeffHan köpte ett fordon.\tfordon\tfordon\tvagn\tbil\tbil\r\n\r\n")
    assert Prompt.read("sv", file).opening.endswith(": bil\n\nSentence:")
    training = Predictor(FewShot, "sv", {"model": SMALL, "examples": file}, runtime).setup.training
    assert training.is_after_gold and training.sentences == {sentence_key("Han köpte ett fordon")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has 0 examples"),
        ("A vast sea.\tvast\tbig\n" * 51, "has 51 examples"),
        ("A vast sea.\tvast\tbig\nA vast sea.,vast,big", "line 2: .*between tabs"),
        ("A vast sea.\thuge\tbig", "line 1: .*'huge'"),
    ],
)
def test_bad_examples_are_refused_with_the_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        Prompt.read("en", write("bad.tsv", text))


def test_a_prompt_that_the_model_cannot_read_is_refused(runtime, monkeypatch):
    monkeypatch.setattr(load(SMALL, runtime), "positions", 100)
    with pytest.raises(LexboardError, match="fewer or shorter examples"):
        runtime.run(FewShotWords(SMALL, ENGLISH), INSTANCES)


def test_fusion_keeps_its_pool_and_gains_the_models_words(data, with_short_prompt, runtime):
    own, settings = with_short_prompt, SMALL_FUSION | {"candidates": 4}
    (alone,), (fused,), (ranked,), (words,) = (
        Predictor(system, "en", changes, runtime).predict(INSTANCES[:1]).rows
        for system, changes in (
            (FusionFeatures, settings),
            (FusedFeatures, settings | own),
            (FusionFewShot, settings | own),
            (FewShot, own),
        )
    )
    assert {c.word for c in fused} == {c.word for c in alone + words} > {c.word for c in alone}
    assert {c.word for c in fused if "fewshot" in c.sources} == {c.word for c in words}
    scores = {c.word: c.scores["fewshot_score"] for c in fused}
    assert all(scores[c.word] == c.scores["log_probability"] for c in words)
    assert ranked[0].word == "bought"


def test_the_shipped_weights_and_examples_saw_no_test_sentence(data):
    for lang in FusionFewShot.languages:
        seen = Weights.read(FusionFewShot.weights).training.sentences
        seen |= {sentence_key(instance.sentence) for instance, _ in Prompt.read(lang).examples}
        assert seen.isdisjoint(sentence_key(e.sentence) for e in load_gold(lang=lang).examples)


@pytest.mark.large
def test_weights_fitted_on_a_users_file_run_with_their_marks(data, write, out, tmp_path):
    rows = ("\t".join([e.sentence, e.target, *e.answers]) for e in load_gold("sample").examples)
    own = write("own.tsv", "\n".join(rows))
    settings = {name: model.name for name, model in (SMALL_FUSION | {"model": SMALL}).items()}
    fitted = fit(FitOptions(system="fusion+fewshot", datasets=[own], settings=settings, out=out))
    assert "fewshot" in fitted.ablation
    fitted.weights.write(tmp_path / "own.json")
    settings["weights"] = tmp_path / "own.json"
    options = RunOptions(systems=["fusion+fewshot"], dataset=own, settings=settings, out=out)
    (success,) = run(options).successes
    assert success.metrics["ACC@1"] > 0.7 and success.run.record.seen_instances >= 6
