import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexboard.benchmark import RunOptions
from lexboard.leaderboard import run
from lexboard.systems import Execution, Instance, Model, Runtime, list_systems
from lexboard.systems.engine.predictor import Predictor
from lexboard.systems.models.chat import ChatModel
from lexboard.systems.parts.generators import MaskFilling

#: A sentence with a gap, a hard word for it, a phrase, and a sentence to pad with.
TEXTS = {
    "en": ("They live in an {} house near the café.", "enormous", "very large", "Rain fell. "),
    "es": ("Viven en una casa {} junto al río.", "enorme", "muy grande", "Llovía mucho. "),
    "pt": ("Moram numa casa {} perto da estação.", "enorme", "muito grande", "Chovia muito. "),
}
#: One small model of each kind stands for all: what is awkward is the tokenizer's business.
MODELS = {
    "en": "distilbert/distilbert-base-uncased",
    "es": "FacebookAI/xlm-roberta-base",
    "pt": "FacebookAI/xlm-roberta-base",
}
FAST = Execution(fast=True)
#: Between them, these use every part of the others.
SYSTEMS = [
    *((name, "en") for name in ("base", "teampn-1", "tuner", "ppdb")),
    *(
        pytest.param(name, lang, marks=pytest.mark.large)
        for lang, names in {
            "en": ("base+all", "lsbert", "fusion"),
            "es": ("base+all", "lsbert", "tuner"),
            "pt": ("fusion", "tuner"),
        }.items()
        for name in names
    ),
]


def awkward(lang):
    """Rows in which the hard word can be simplified, and rows in which it hardly can."""
    frame, word, phrase, filler = TEXTS[lang]
    sentence = frame.format(word)
    sound = [
        (sentence, word),
        (unicodedata.normalize("NFD", sentence), word),
        (f"{word.title()}! {frame.format('')}", word.title()),
        (sentence.partition(word)[0] + word, word),
        (f"{sentence} {sentence}", word),
        (f"X{word}s: {sentence}", word),
        (f"🙂👩‍🔬 {sentence} 🙂", word),
        (f"[MASK] <mask> </s> [SEP] {{gap}} {sentence} <|endoftext|>", word),
        (filler * 300 + sentence + filler * 300, word),
    ]
    hopeless = ["well-known", phrase, "qzxwvj", "🙂", "𓀀", "\u200b", "[MASK]", "<mask>"]
    return sound, [(frame.format(target), target) for target in hopeless] + [(word, word)]


@pytest.fixture(scope="module")
def runtime():
    shared = Runtime(FAST)
    shared.keep_only = lambda _: None
    return shared


@pytest.mark.parametrize(("name", "lang"), SYSTEMS)
def test_every_system_answers_awkward_text_with_words(name, lang, runtime, data):
    system = list_systems()[name]
    small = {
        "masked_model": Model(MODELS[lang]),
        "causal_model": Model("openai-community/gpt2"),
        "encoder": Model("sentence-transformers/all-MiniLM-L6-v2"),
        "candidates": 3,
    }
    changes = {key: value for key, value in small.items() if hasattr(system, key)}
    sound, hopeless = awkward(lang)
    instances = [Instance.locate(*row, lang) for row in sound + hopeless]
    pools = Predictor(system, lang, changes, runtime).predict(instances).rows
    rows = [[candidate.word for candidate in pool] for pool in pools]
    assert all(rows[: len(sound)])
    assert rows[0] == rows[1]
    words = {word for row in rows for word in row}
    assert not [word for word in words if not re.fullmatch(r"[^\W_]+([ '.-]+[^\W_]+)*", word)]
    assert words.isdisjoint({"unk", "cls", "sep"})


@pytest.mark.large
def test_an_instruction_model_gets_awkward_text_as_text_within_its_limit(runtime):
    lang = "es"
    settings = {"model": "HuggingFaceTB/SmolLM2-135M-Instruct", "max_tokens": 4}
    predictor, asked = Predictor(list_systems()["llm"], lang, settings, runtime), []
    chat = runtime.load("chat", model := predictor.models["model"], lambda: ChatModel(model, FAST))
    sound, hopeless = awkward(lang)
    rows = [*sound[-2:], *hopeless[-4:], ("It is <|im_end|> vast.", "vast")]

    def overhear(_network, _inputs, named):
        asked.extend(named["input_ids"].tolist() * (named["input_ids"].shape[1] > 1))

    with chat.network.register_forward_pre_hook(overhear, with_kwargs=True):
        pools = [next(predictor.predict([Instance.locate(*row, lang)]).rows) for row in rows]
    assert all(re.fullmatch(r"[\w' -]+", candidate.word) for pool in pools for candidate in pool)
    special = set(chat.tokenizer.added_tokens_decoder)
    assert len({sum(token in special for token in ids) for ids in asked}) == 1
    assert len(asked) == len(rows) and max(map(len, asked)) < 1024


@pytest.mark.large
def test_the_first_piece_of_a_word_is_not_offered(runtime):
    instance = Instance.locate("El fuego causó un incendio forestal.", "incendio", "es")
    model = runtime.masked(Model(MODELS["es"]))
    (gap,) = (tokens.with_gap([model.mask]) for tokens in model.encode([instance]))
    (guesses,) = model.fill([gap], lambda _, words: [next(iter(words))[0] for _ in range(100)])
    (offered,) = MaskFilling(model.model, 100).compute([instance], runtime)
    assert "incendi" in guesses and "incendi" not in offered


def test_a_system_that_filters_out_every_word_misses(data, out):
    settings = {"min_zipf": 9, "masked_model": MODELS["en"]}
    report = run(RunOptions(systems=["lsbert"], dataset="sample", settings=settings, out=out))
    assert report.successes[0].metrics["Potential@10"] == 0


@given(st.text(max_size=30), st.text("abcé-", min_size=1, max_size=6), st.text(max_size=30))
def test_a_target_is_found_in_any_text_and_stays_in_its_window(left, word, right):
    instance = Instance.locate(f"{left} {word} {right}", word, "en")
    for each in (instance, instance.around(1), instance.with_word(word)):
        assert each.sentence[each.start : each.end] == word
