import gzip

import pytest

from lexboard.systems import InputError, Runtime
from lexboard.systems.languages.english import Analysis
from lexboard.systems.languages.romance import Inflector
from lexboard.systems.lexicons import thesaurus
from lexboard.systems.lexicons.ppdb import Paraphrases
from lexboard.systems.lexicons.verbnet import VERBNET, VerbNet
from lexboard.systems.lexicons.wordnet import WORDNET, WordNet

PAIRS = (
    "[JJ] ||| huge ||| big ||| p=1 ||| 0-0\r\n\r\n"
    "[JJ] ||| vast ||| Huge ||| p=2 ||| 0-0\r\n"
    "[JJ] ||| huge ||| large ||| p=3 ||| 0-0\r\n"
).encode("utf-8-sig")


@pytest.mark.parametrize(("name", "pack"), [("ppdb", bytes), ("ppdb.gz", gzip.compress)])
def test_a_ppdb_file_is_read_both_ways_in_its_order(name, pack, write):
    path = write(name, pack(PAIRS))
    assert Paraphrases(path).of("Huge") == ["big", "vast", "large"]
    assert Paraphrases(path, pairs=2).of("huge") == ["big", "vast"]


def test_a_lexicon_is_parsed_once_per_content(write, monkeypatch):
    path = write("pairs.tsv", "big\tlarge\n")
    Paraphrases(path)
    with monkeypatch.context() as patch:
        patch.setattr(Paraphrases, "parse", lambda _: pytest.fail("parsed again"))
        assert Paraphrases(path).of("big") == ["large"]
    assert Paraphrases(write("pairs.tsv", "big\tenormous\n")).of("big") == ["enormous"]


def test_a_wrong_ppdb_line_is_named(write):
    with pytest.raises(InputError, match="line 2"):
        Paraphrases(write("pairs.tsv", "big\tlarge\nbig large\n"))


def test_a_thesaurus_loses_its_notes_and_antonyms(write):
    text = "ISO8859-1\nRápido|2\n(adj.)|veloz (fig.)|lento (Antï¿½nimo)\n-|rápido|ágil\n"
    lexicon = thesaurus.Thesaurus(write("th.dat", text.encode("latin-1")))
    assert lexicon.senses("rápido") == [["veloz"], ["ágil"]]


def test_wordnet_gives_senses_glosses_and_neighbours(data):
    wordnet = WordNet(WORDNET.fetch())
    senses = wordnet.senses("dog", "NOUN")
    assert len(senses) == 7
    assert senses[0].words == ["dog", "domestic dog", "Canis familiaris"]
    assert senses[0].gloss.startswith("a member of the genus Canis")
    assert ["puppy"] in [synset.words for synset in wordnet.neighbours(senses[0])]


def test_verbnet_gives_each_class_of_a_verb(data):
    assert VerbNet(VERBNET.fetch()).classes("absorb")["absorb-39.8"] == ["absorb", "ingest", "take"]


@pytest.mark.parametrize(
    ("pos", "tag", "lemma", "form"),
    [
        ("VERB", "VBD", "buy", "bought"),
        ("VERB", "VBN", "give up", "given up"),
        ("NOUN", "NNS", "small child", "small children"),
        ("ADJ", "JJ", "big", "big"),
    ],
)
def test_english_words_are_inflected_like_the_target(pos, tag, lemma, form):
    assert Analysis("", pos, tag).inflect(lemma) == form


INFLECTIONS = {
    "es": [
        ("albergaba", "albergar", "tener", "tenía"),
        ("adquirió", "adquirir", "comprar", "compró"),
        ("realizaron", "realizar", "hacer", "hicieron"),
        ("arduas", "arduo", "duro", "duras"),
        ("arduas", "arduo", "difícil", "difíciles"),
        ("adquiere", "adquirir", "comprar", "compra"),
        ("crónicas", "crónica", "libro", "libros"),
        ("constituye", "constituir", "ser", "es"),
        ("instado", "instar", "imponer", "impuesto"),
        ("logró", "lograr", "obtener", "obtuvo"),
        ("erró", "errar", "equivocarse", "equivocó"),
        ("extinta", "extinto", "acabado", "acabada"),
    ],
    "pt": [
        ("adquiriu", "adquirir", "comprar", "comprou"),
        ("possui", "possuir", "ter", "tem"),
        ("migrando", "migrar", "mudar-se", "mudando"),
        ("retendo", "reter", "guardar", "guardando"),
        ("equívocos", "equívoco", "confusão", "confusões"),
    ],
}


@pytest.mark.parametrize("lang", INFLECTIONS)
def test_spanish_and_portuguese_words_are_inflected_like_the_target(lang):
    inflector = Inflector(Runtime(), lang)
    for target, target_lemma, lemma, form in INFLECTIONS[lang]:
        assert inflector.inflect(lemma, target, target_lemma) == form
