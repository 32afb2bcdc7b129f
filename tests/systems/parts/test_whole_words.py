import math

import pytest

from lexboard.systems import Execution, Instance, Model, Runtime, Simplifier, list_systems
from lexboard.systems.engine.predictor import Predictor
from lexboard.systems.languages import catalogue, language, register_language
from lexboard.systems.languages.scripts import scripts
from lexboard.systems.parts.generators import MaskFilling

#: The probability that the toy model gives each piece, at every mask.
PIECES = {"▁и": 0.3, "▁a": 0.2, "▁eta": 0.15, "▁etx": 0.1, "▁පොත": 0.08, "e": 0.05, "▁ගෙය": 0.04}
PIECES |= {"ola": 0.03, "▁日本": 0.02, "本": 0.02, "▁": 0.005, "(": 0.005}


@pytest.fixture(autouse=True)
def _own_languages(monkeypatch):
    monkeypatch.setattr(catalogue, "_registered", {})


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    """A model with XLM-R's kind of tokenizer, which predicts PIECES whatever it reads."""
    import torch
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors
    from transformers import BertConfig, BertForMaskedLM, PreTrainedTokenizerFast

    special = {"cls": "<s>", "pad": "<pad>", "sep": "</s>", "unk": "<unk>", "mask": "<mask>"}
    tokens = [*special.values(), *PIECES, *(f"<unused{n}>" for n in range(100))]
    backend = Tokenizer(models.Unigram([(token, -1.0) for token in tokens], unk_id=3))
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    backend.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), False)
    names = {f"{role}_token": token for role, token in special.items()}
    sizes = {
        "hidden_size": 8,
        "intermediate_size": 8,
        "num_attention_heads": 1,
        "type_vocab_size": 1,
    }
    network = BertForMaskedLM(BertConfig(vocab_size=len(tokens), num_hidden_layers=1, **sizes))
    with torch.no_grad():
        network.cls.predictions.decoder.weight.zero_()
        logits = torch.tensor([PIECES.get(token, 1e-12) for token in tokens]).log()
        network.cls.predictions.decoder.bias.copy_(logits)
    folder = tmp_path_factory.mktemp("toy")
    network.save_pretrained(folder)
    PreTrainedTokenizerFast(tokenizer_object=backend, **names).save_pretrained(folder)
    return Model(str(folder))


def fill(model, sentence, target, lang, runtime=None):
    instance = Instance.locate(sentence, target, lang)
    return (runtime or Runtime()).run(MaskFilling(model, 10), [instance])[0]


def test_listed_words_share_the_probability_of_their_first_two_pieces(toy, write):
    counts = "eta\t50\netxe\t30\netxeola\t10\netxola\t5\nи\t5\n"
    register_language("eu", frequencies=write("counts.tsv", counts))
    chances = {w: math.exp(s) for w, s in fill(toy, "Hau gela da.", "gela", "eu").items()}
    expected = {"eta": 0.15, "etxe": 0.005 * 0.75, "etxola": 0.003, "etxeola": 0.005 * 0.25}
    assert chances == pytest.approx(expected, rel=1e-3)
    assert list(chances) == list(expected)


def test_a_changed_word_list_gives_fresh_words_and_never_a_form_of_the_target(toy, write):
    runtime, forms = Runtime(), write("forms.tsv", "etxeola\tetxe\n")
    register_language("eu", frequencies=write("counts.tsv", "eta\t1\n"), lemmas=forms)
    assert list(fill(toy, "Hau etxé da.", "etxé", "eu", runtime)) == ["eta"]
    write("counts.tsv", "etxola\t1\netxe\t1\netxeola\t1\n")
    assert list(fill(toy, "Hau etxé da.", "etxé", "eu", runtime)) == ["etxola", "etxeola"]
    assert list(fill(toy, "Hau etxe da.", "etxe", "eu", runtime)) == ["etxola"]


def test_without_a_list_only_words_in_the_sentences_script_are_proposed(toy):
    assert list(fill(toy, "මෙය ලොකු නිවස යි.", "නිවස", "si")) == ["පොත", "ගෙය"]


def test_a_row_names_the_steps_that_its_language_cannot_have(toy):
    lsbert = list_systems()["lsbert"]
    settings = {"masked_model": toy, "encoder": toy}
    predictor = Predictor(lsbert, "si", settings, Runtime())
    blank = lsbert.blank(settings, "si")
    assert not blank.resources()
    assert "frequency filter: Sinhala has no frequency list" in blank.left_out()
    assert "ranking by PPDB: Sinhala has no list of paraphrases" in blank.left_out()
    (row,) = predictor.predict([Instance.locate("මෙය ලොකු නිවස යි.", "නිවස", "si")]).rows
    assert list(row[0].scores) == ["pair_lm", "similarity", "window_fit", "mean_rank"]


def test_a_folded_list_is_spelled_as_people_write():
    assert "δρόμος" in language("el").common_words()


@pytest.mark.parametrize(
    ("sentence", "target", "twin"),
    [("We met in a small café.", "café", "cafe"), ("It was naïve to trust him.", "naïve", "naive")],
)
def test_the_target_without_its_accents_is_not_its_substitute(sentence, target, twin):
    settings = {"masked_model": "distilbert/distilbert-base-uncased", "candidates": 200}
    words = [
        candidate.word for candidate in Simplifier("base", settings=settings)(sentence, target)
    ]
    assert len(words) == 200 and twin not in words


@pytest.fixture(scope="module")
def runtime():
    return Runtime(Execution())


@pytest.mark.large
@pytest.mark.parametrize(
    ("lang", "sentence", "target", "expected"),
    [
        ("de", "Das Haus steht an einer breiten Allee.", "Allee", {"Straße"}),
        ("de", "Zahlreiche Gäste kamen zum Fest.", "Zahlreiche", {"viele", "einige"}),
        ("ja", "この問題は非常に困難だ。", "困難", {"難しい"}),
        ("ja", "会合は正午に開始する。", "会合", {"会議"}),
        ("fr", "Il a visité l'édifice hier matin.", "édifice", {"église"}),
        ("si", "වෛද්‍යවරයා රෝගියාට ඖෂධ ලබා දුන්නේය.", "ඖෂධ", {"බෙහෙත්", "ඖෂධයක්"}),
    ],
)
def test_xlm_r_proposes_whole_words_in_every_script(lang, sentence, target, expected, runtime):
    instance = Instance.locate(sentence, target, lang)
    (words,) = runtime.run(MaskFilling(Model("FacebookAI/xlm-roberta-base"), 30), [instance])
    assert expected <= set(words)
    assert scripts("".join(words)) == scripts(target)
