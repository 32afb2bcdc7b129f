import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexboard.systems.builtin.llm.replies import parse_reply


@pytest.mark.parametrize(
    "reply",
    [
        "1. big\n2. very large\n3. great",
        'Sure! Here are some words:\n\n1) **Big** - of size\n2) "very large" (informal)\n'
        "3) great: also good\n\nHope it helps!",
        "1. big 2. very large 3. great",
        "1. [MASK]\n2. big\n3. <mask>\n4. very large\n5. <|im_start|>\n6. great\n7. 🙂",
        "- big\n- vast\n* very large\n• big\n• great.",
        "big\nvery large\ngreat",
        "Here are simpler words: big, very large, and great. Let me know if you need more, please.",
        'You could say "big" or "very large", and in some cases "great" works for "vast" too.',
        '```json\n{"words": ["big", "very large", "great"]}\n```',
        "<think>\n1. huge?\n2. no\n</think>\nbig; very large; great",
        "Let me see, 1. huge</think>['big', 'very large', 'great']",
        "[THINK]Either\n1. wide\nor not.[/THINK]1. big\n2. very large\n3. great",
        "<|channel|>analysis<|message|>1. wide<|end|><|start|>assistant<|channel|>final<|message|>"
        "big, very large, great<|return|>",
        "analysisWe could say\n1. wideassistantfinal1. big\n2. very large\n3. great",
        "Steps:\n1. Read it\n2. Think\n\n**Final answer:** big, very large, great",
        "I thought of wide.\n<answer>\nbig, very large, great\n</answer>\nDone",
        '[{"rank": 1, "word": "big", "why": "short"}, {"word": "very large"}, {"word": "great"}]',
        '{"word": "vast", "steps": ["read"], "synonyms": ["1. big", "very large", "Great"]}',
        '{"1": "big", "2": "very large", "3": "great"}',
        '{"big": 0.9, "very large": 0.8, "great": 0.1}',
        '{"vast": [{"mot": "big", "sens": "x"}, {"mot": "very large"}, {"mot": "great"}]}',
        '{"word": "big"}\n{"word": "very large"}\n{"word": "great"}',
        "{'words': ['big', 'very large', 'great']}",
        "1. **Big**\n   - Well known\n   1. Short\n2. **Very large**\n- Plain\n3. **Great**",
        "- big\n  - well known\n- very large\n\t- plain\n- great",
        "### 1. Big\nWell known.\n### 2. Very large\nPlain.\n**3. Great**",
        "| No. | Was | Word | Why |\n|--|--|:--|--|\n| 1 | vast | **big** | short |\n"
        "| 2 | vast | very large | plain |\n| 3 | vast | great | good |",
        "1.- big\r\n2.- very large\r\n3.- great",
        "1. vast -> big\n2. vast → very large\n3. **Word:** great",
        "1. The sea is so very **big** today.\n2. very large, as in size\n3. great/grand",
    ],
)
def test_untidy_replies_give_their_words(reply):
    assert parse_reply(reply, "vast") == ["big", "very large", "great"]


@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry, but I can't help with that.",
        "Lo siento, no puedo ayudar.",
        "<think>1. big\n2. large",
        "The word already is about as simple as it can be.",
        "",
        '{"words": []}',
        '{"reasoning": "hard", "score": 3}',
        "Es tut mir leid, dabei kann ich Ihnen leider nicht helfen.",
    ],
)
def test_refusals_and_unfinished_thoughts_give_none(reply):
    assert parse_reply(reply, "vast") == []


def test_a_word_that_was_cut_off_is_dropped():
    assert parse_reply("1. big\n2. lar", "vast", is_cut_off=True) == ["big"]
    assert parse_reply("1. big\n2. large\n3.", "vast", is_cut_off=True) == ["big", "large"]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ("", []),
        ("<think>So the options:\n1. wide\n2. broad\n", []),
        ("Okay, the user wants easy words. Options:\n1. wide\n2. broad\nBut", []),
        ('The word "wide" comes to mind, as does "broad", but the', []),
        ("<|channel|>analysis<|message|>1. wide\n2. broad\n", []),
        ("Vast means very big. Options:\n1. wide\n2. broad\nBut these are", []),
        ("Sure! Here they are.\n1. big - maybe best\n2. lar", ["big"]),
        ("Hmm, the user asks.</think>1. big\n2. lar", ["big"]),
        ("Okay, here are ten:\n1. big - of size\n2. large - also of si", ["big", "large"]),
        ('{"words": ["big", "large", "gre', ["big", "large"]),
        ('[{"word": "big", "reason": "short"}, {"word": "lar', ["big"]),
        ("big, large, gre", ["big", "large"]),
    ],
)
def test_a_reply_that_was_cut_off_gives_only_the_finished_words_of_an_answer(reply, words):
    assert parse_reply(reply, "vast", is_cut_off=True) == words


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ("1\uff0e大きい\uff08おおきい\uff09\n2\uff0e「広い」", ["大きい", "広い"]),
        ("1、很大\n2、宽广。", ["很大", "宽广"]),
        ("大きい、広い、でかい。", ["大きい", "広い", "でかい"]),
        ("申し訳ありませんがその依頼にはお答えできません。", []),
        ("1. ලොකු\n2. විශාල", ["ලොකු", "විශාල"]),
        ("كبير\u060c واسع", ["كبير", "واسع"]),
        ("1. « l\u2019océan »\n2. col·lecció", ["l'océan", "col·lecció"]),
    ],
)
def test_lists_are_read_in_any_script(reply, words):
    assert parse_reply(reply, "vast") == words


PIECES = [*'[]{}":,|*-\n ', "1. ", "big", "vast", "<think>", "</think>", "|---|", "->", "\\ud800"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join), st.booleans())
def test_any_reply_gives_distinct_words_that_can_be_stored(reply, is_cut_off):
    words = parse_reply(reply, "vast", is_cut_off)
    assert len(set(words)) == len(words) and not {"", "vast"} & set(words)
    assert "\t" not in "".join(words) and "\n" not in "".join(words)


@given(st.lists(st.from_regex("[b-u]{3,9}", fullmatch=True), min_size=1, unique=True), st.data())
def test_json_that_is_cut_anywhere_gives_a_start_of_its_words(words, data):
    whole = json.dumps({"words": words})
    found = parse_reply(whole[: data.draw(st.integers(0, len(whole)))], "vast", is_cut_off=True)
    assert found == words[: len(found)]
    assert parse_reply(whole, "vast") == words
