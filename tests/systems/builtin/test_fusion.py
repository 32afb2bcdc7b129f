import random

import pytest
import torch
import transformers

from lexboard.benchmark import RunOptions, load_gold
from lexboard.benchmark.fitting import FitOptions, fit, labelled_sets
from lexboard.benchmark.fitting.listwise import fit_listwise
from lexboard.leaderboard import run
from lexboard.systems import Candidate, InputError, Simplifier
from lexboard.systems.builtin.fusion.weights import SHIPPED, Weights
from lexboard.systems.instances import sentence_key
from lexboard.systems.parts.vocabulary import Vocabulary

SMALL = {
    "masked_model": "distilbert/distilbert-base-uncased",
    "encoder": "sentence-transformers/all-MiniLM-L6-v2",
}


def test_the_ranker_learns_what_decides_the_votes():
    chance, examples = random.Random(0), []
    for lang, sign in [("en", 1), ("es", -1)] * 100:
        names = ("lm_good", "word_noise", "form_flips")
        row = [Candidate("w", (), {name: chance.random() for name in names}) for _ in range(6)]
        best = max(row, key=lambda c: c.scores["lm_good"] + sign * c.scores["form_flips"])
        examples.append((lang, row, [int(candidate is best) for candidate in row]))
    weights = fit_listwise(examples)
    assert weights["en"]["form_flips"] > 0 > weights["es"]["form_flips"]
    assert all(own["lm_good"] > 4 * abs(own["word_noise"]) for own in weights.values())
    assert "lm_good" not in fit_listwise(examples, without="lm")["en"]


def test_words_share_their_first_pieces_probability_by_frequency():
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL["masked_model"])
    assert tokenizer.tokenize("hum humongous") == ["hum", "hum", "##ong", "##ous"]
    vocabulary = Vocabulary(tokenizer, {"hum": 1e-5, "humongous": 3e-5, "big": 1e-3, "xq": 1e-9})
    guesses = torch.zeros(len(tokenizer))
    guesses[tokenizer.convert_tokens_to_ids(["hum", "big"])] = torch.tensor([0.7, 0.3])
    assert vocabulary.likeliest(guesses.log(), 3) == ["humongous", "big", "hum"]


def test_the_shipped_weights_saw_their_training_sets_and_no_test_or_dev_sentence(data):
    def seen(*part):
        sentences = Weights.read(SHIPPED).training.sentences
        return sum(sentence_key(e.sentence) in sentences for e in load_gold(*part).examples)

    for dataset, lang in (("lexmturk", "en"), ("easier", "es"), ("simplex-pb", "pt")):
        assert seen(dataset, lang, "train") > 300
        assert seen(dataset, lang, "dev") == seen("tsar2022", lang, "test") == 0
    assert seen("nnseval", "en", "test") > 0


@pytest.mark.large
@pytest.mark.parametrize(
    ("lang", "sentence", "target", "expected"),
    [
        ("es", "Los alumnos aguardaban el autobús.", "aguardaban", "esperaban"),
        ("pt", "O museu adquiriu três quadros.", "adquiriu", "comprou"),
    ],
)
def test_the_default_system_finds_words_of_several_pieces(data, lang, sentence, target, expected):
    assert expected in [c.word for c in Simplifier(lang=lang)(sentence, target)[:2]]


def test_weights_fitted_on_a_users_file_run_and_are_unranked_on_it(data, write, out, tmp_path):
    examples = load_gold("sample").examples
    own = write(
        "own.tsv", "\n".join("\t".join([e.sentence, e.target, *e.answers]) for e in examples)
    )
    fit(FitOptions(datasets=[own], settings=SMALL, out=out)).weights.write(tmp_path / "own.json")
    settings = SMALL | {"weights": tmp_path / "own.json"}
    options = RunOptions(systems=["fusion"], dataset=own, settings=settings, out=out)
    (success,) = run(options).successes
    assert success.metrics["ACC@1"] > 0.7
    assert 6 <= success.run.record.seen_instances < 12
    assert success.run.record.trained_on == ["own:train"]


def test_weights_that_were_fitted_on_other_features_are_refused(data, tmp_path):
    weights = Weights.read(SHIPPED)
    del weights.of("en")["lm_share"]
    weights.write(tmp_path / "old.json")
    simplify = Simplifier(settings=SMALL | {"weights": tmp_path / "old.json"})
    with pytest.raises(InputError, match=r"lm_share.*`lexboard fit --system fusion`"):
        simplify("It is a vast sea.", "vast")


@pytest.mark.parametrize(("lang", "langs"), [(None, ["en", "es", "pt"]), ("pt", ["pt"])])
def test_a_registered_dataset_is_fitted_on_in_each_of_its_languages(data, out, lang, langs):
    settings = SMALL | {"candidates": 4}
    options = FitOptions(datasets=["practice"], lang=lang, limit=1, settings=settings, out=out)
    for sets in labelled_sets(options, lambda *_: None):
        assert [each.gold.lang for each in sets] == langs
        assert all(each.gold.has_votes for each in sets)


def test_fitting_on_the_test_set_is_refused(tmp_path):
    with pytest.raises(InputError, match="for testing"):
        fit(FitOptions(datasets=["tsar2022"], out=tmp_path))
