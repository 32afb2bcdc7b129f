import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexboard.systems import InputError, Instance
from lexboard.systems.engine.fingerprints import digest
from lexboard.systems.languages import catalogue, language, register_language


@pytest.fixture(autouse=True)
def _own_languages(monkeypatch):
    monkeypatch.setattr(catalogue, "_registered", {})


@pytest.mark.parametrize("code", ["si", "sw", "eu", "gl", "af", "th", "qaa", "not a code"])
def test_a_language_without_a_frequency_list_gets_no_other_languages(code):
    record = language(code)
    assert record.zipf("the") is None
    assert not record.word_frequencies()
    assert not (record.paraphrases or record.wordnet or record.thesauri)


def test_sinhala_has_a_name_and_spaces_but_no_lemmas():
    sinhala = language("si")
    assert (sinhala.name, sinhala.spaced) == ("Sinhala", True)
    assert sinhala.lemma("පොත්") is sinhala.stem("පොත්") is sinhala.is_word("පොත්") is None


def test_the_script_says_whether_words_are_spaced():
    codes = ["ja", "zh", "zh-Hant", "th", "ko", "fil", "ar"]
    assert [code for code in codes if not language(code).spaced] == ["ja", "zh", "zh-Hant", "th"]


def test_a_variety_and_another_code_reach_the_languages_resources():
    assert language("pt-BR").thesauri == language("pt").thesauri
    assert (language("fil").frequencies, language("fil").lemmas) == ("fil", "tl")


def test_german_words_have_their_frequencies_and_lemmas():
    german = language("de")
    assert german.zipf("Straße") > 5
    assert [german.lemma(word) for word in ("Häusern", "ging", "Xyzzy")] == [
        "haus",
        "gehen",
        "xyzzy",
    ]
    assert {"regel", "regeln"} <= german.readings("Regeln")


@pytest.mark.parametrize(
    ("sentence", "target", "word", "expected"),
    [
        ("Das Gebäude ist alt.", "Gebäude", "haus", "Haus"),
        ("Die Mahlzeit war gut.", "Mahlzeit", "essen", "Essen"),
        ("Wir speisen um acht.", "speisen", "Essen", "essen"),
        ("Zahlreiche Gäste kamen.", "Zahlreiche", "Viele", "viele"),
        ("Vorschriften helfen.", "Vorschriften", "regeln", "Regeln"),
        ("Er geht heim.", "heim", "Zur wohnung", "zur Wohnung"),
        ("Das Fahrzeug hält.", "Fahrzeug", "LKW", "LKW"),
    ],
)
def test_german_nouns_alone_get_a_capital(sentence, target, word, expected):
    assert language("de").cased(word, Instance.locate(sentence, target, "de")) == expected


def test_other_languages_words_are_in_lower_case():
    assert language("en").cased("Doctors") == "doctors"
    assert language("tr").cased("İYİ IŞIK") == "iyi ışık"  # noqa: RUF001
    assert language("tr").capitalised("iyi") == "İyi"


@pytest.mark.parametrize(
    ("code", "one", "other", "is_same"),
    [
        ("en", "café", "Cafe", True),
        ("de", "Straße", "strasse", True),
        ("ja", "かぎ", "かき", False),
        ("si", "පොත", "පත", False),
        ("pt", "avó", "avô", False),
    ],
)
def test_a_word_without_its_accents_is_the_same_word(code, one, other, is_same):
    assert language(code).is_same_word(one, other) is is_same


@given(st.text(), st.sampled_from(["en", "tr", "si"]))
def test_any_text_is_the_same_word_once_it_is_cased(text, code):
    assert language(code).is_same_word(language(code).cased(text), text)


def test_a_plug_in_gives_a_language_its_own_files(write):
    counts = write("counts.tsv", "\ufeffEtxe\t9\r\netxe\t90\r\n\r\netxeak\t1\r\n")
    register_language("eu", frequencies=counts, lemmas=write("forms.tsv", "etxeak\tetxe\n"))
    basque = language("eu")
    assert (basque.name, basque.lemma("Etxeak"), basque.zipf("etxeak")) == ("Basque", "etxe", 7)
    before = digest(basque)
    write("counts.tsv", "etxeak\t1\n")
    assert (basque.zipf("etxeak"), digest(basque) == before) == (9, False)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"frequencies": "eu"}, "Unknown wordfreq list 'eu'"),
        ({"lemmas": "forms.tsv"}, "pathlib.Path"),
        ({"stemer": "basque"}, "Did you mean 'stemmer'"),
        ({"inflection": "agglutinative"}, "cannot take this inflection"),
        ({"inflection": "romance"}, "Use 'endings'"),
        ({"inflection": "english"}, "English tagger"),
        ({"paraphrases": "absent.tsv"}, "does not exist"),
        ({"models": {"bert": "some/name"}}, "Unknown role"),
    ],
)
def test_a_wrong_field_is_named(fields, message):
    with pytest.raises(InputError, match=message):
        register_language("eu", **fields)


def test_a_wrong_count_is_named_with_its_line(write):
    basque = register_language("eu", frequencies=write("counts.tsv", "etxe\t3\nword\tcount\n"))
    with pytest.raises(InputError, match="line 2"):
        basque.zipf("etxe")
