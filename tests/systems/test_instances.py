import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexboard.systems import InputError, Instance, Simplifier
from lexboard.systems.languages.codes import language_code, language_name
from lexboard.systems.locating import Span, find_target

TWICE = "A light bag held a light, and a Light."


@pytest.mark.parametrize(
    ("sentence", "target", "lang", "start", "found"),
    [
        ("The impeachment may impeach him.", "impeach", "en", 20, "impeach"),
        ("A carne bovina e ovina.", "ovina", "pt", 17, "ovina"),
        ("A non-toxic and toxic mix.", "toxic", "en", 16, "toxic"),
        ("A non-toxic mix.", "toxic", "en", 6, "toxic"),
        ("Vast plains and vast seas.", "vast", "en", 16, "vast"),
        ("Vast plains.", "vast", "en", 0, "Vast"),
        ("They gave  up.", "gave up", "en", 5, "gave  up"),
        ("They gave up.", "give up", "en", 5, "gave up"),
        ("Two mice hid.", "mouse", "en", 4, "mice"),
        ("Die Häuser stehen leer.", "Haus", "de", 4, "Häuser"),
        ("Ganó el ránking.", "ranking", "es", 8, "ránking"),
        ("母は野菜を購入した。", "購入", "ja", 5, "購入"),
        ("新しいPCを買った。", "PC", "ja", 3, "PC"),
        ("ฉันรับประทานข้าว", "รับประทาน", "th", 3, "รับประทาน"),
        ("पानी की कमी है पर कम नहीं", "कम", "hi", 18, "कम"),
        ("මම ඔහුගේ නිවසට ගියෙමි", "නිවස", "si", 9, "නිවසට"),
    ],
)
def test_a_target_is_found(sentence, target, lang, start, found):
    instance = Instance.locate(sentence, target, lang)
    assert (instance.start, instance.target) == (start, found)


def test_a_part_of_another_word_is_not_the_target():
    assert find_target("The cart fell.", "art", "en") is None


@pytest.mark.parametrize(
    ("sentence", "target", "hint", "found"),
    [
        (TWICE, "light", (19, 24), (19, 24)),
        (TWICE, "light", (20, 25), (19, 24)),
        (TWICE, "light", (32, 37), (32, 37)),
        (TWICE, "light", (500, 505), (32, 37)),
        ("I go where he went.", "go", (14, 18), (14, 18)),
        ("The sunlight fell.", "light", (7, 12), (7, 12)),
        ("He blarg it.", "blurg", (3, 8), (3, 8)),
    ],
)
def test_a_position_picks_the_occurrence(sentence, target, hint, found):
    assert find_target(sentence, target, "en", Span(*hint)) == found


@given(st.text("ab É-ß。語\u0dcf", max_size=12), st.text("abÉß語 ", min_size=1, max_size=3))
def test_an_instance_always_holds_its_target(sentence, target):
    target = target.strip() or "a"
    instance = Instance.at(sentence, target, find_target(sentence, target, "si"), "si")
    assert instance.sentence[instance.start : instance.end] == instance.target != ""


def test_a_window_counts_words_and_is_bounded_in_text_without_spaces():
    instance = Instance.locate("So, the U.S. sent a vast fleet, then left.", "vast", "en")
    assert instance.around(2).sentence == "sent a vast fleet,"
    window = Instance.locate(f"{'x' * 3000} vast {'é.' * 1000}", "vast", "en").around(5)
    assert len(window.sentence) < 300
    assert window.sentence[window.start : window.end] == "vast"


def test_simplify_can_name_an_occurrence(plugin):
    file = plugin("place", "return [[f'at {i.start}'] for i in instances]")
    simplify = Simplifier("place", plugins=[file])
    assert [simplify(TWICE, "light", n)[0].word for n in (None, 2, 3)] == ["at 2", "at 19", "At 32"]
    with pytest.raises(InputError, match="from 1 to 3"):
        simplify(TWICE, "light", 4)


@pytest.mark.parametrize(
    ("sentence", "target", "lang", "words"),
    [
        ("Obtain a ticket.", "obtain", "en", ["Get", "Auto"]),
        ("We obtain a ticket.", "obtain", "en", ["get", "Auto"]),
        ("OBTAIN A TICKET", "obtain", "en", ["GET", "AUTO"]),
        ("Das Fahrzeug steht.", "Fahrzeug", "de", ["get", "Auto"]),
    ],
)
def test_simplify_gives_words_that_fit_their_place(plugin, sentence, target, lang, words):
    file = plugin("two", "return [['get', 'Auto']]", "languages = ('*',)")
    assert [c.word for c in Simplifier("two", lang, plugins=[file])(sentence, target)] == words


def test_any_language_has_a_code_and_a_name():
    assert [*map(language_code, ["pt-BR", "EUS", "Dutch", "Deutsch", "yo"])] == [
        *("pt", "eu", "nl", "de", "yo")
    ]
    assert language_name("si") == "Sinhala"
    with pytest.raises(InputError, match="is not a language"):
        language_code("news")
