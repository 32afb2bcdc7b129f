import math
from tempfile import TemporaryDirectory

import pytest

from lexboard.benchmark import RunOptions
from lexboard.leaderboard import run
from lexboard.systems import Instance, Model, Pool, Runtime, Simplifier
from lexboard.systems.parts.generators import PairFilling
from lexboard.systems.parts.scorers import GapFit

MASKED = Model("distilbert/distilbert-base-uncased")
VERB = ("The museum acquired three paintings last year.", "acquired")
NOUN = ("The two neighbours settled their dispute over tea.", "dispute")
ADJECTIVE = ("Wearing a helmet is compulsory for all riders.", "compulsory")


def words(candidates):
    return [candidate.word for candidate in candidates if candidate.offered]


def sources(candidates):
    return {source for candidate in candidates for source in candidate.sources}


@pytest.fixture(scope="module")
def teampn(data):
    return Simplifier("teampn-1")


def test_the_part_of_speech_picks_teampns_modules(teampn):
    assert sources(teampn(*VERB)) == {"ppdb", "distilbert", "verbnet"}
    assert sources(teampn(*NOUN)) == {"ppdb", "distilbert", "graph"}
    assert sources(teampn(*ADJECTIVE)) == {"ppdb", "distilbert"}


def test_teampn_inflects_offers_five_and_ranks_ppdb_first(teampn):
    pool = teampn(*VERB)
    assert "obtained" in [c.word for c in pool if "verbnet" in c.sources]
    assert len(words(pool)) == 5 < len(pool)
    order = [("ppdb" in c.sources, c.scores["gap_fit"]) for c in pool]
    assert order == sorted(order, reverse=True)


def test_teampns_modules_are_switched_off_and_weighted(data):
    settings = {"ppdb_weight": 0, "graph_weight": 1000, "threshold": 0}
    pool = Simplifier("teampn-pooled", settings=settings)(*NOUN)
    assert sources(pool) == {"distilbert", "graph"}
    gains = {c.sources: c.scores["weighted_fit"] - c.scores["gap_fit"] for c in pool}
    assert (gains["graph",], gains["distilbert",]) == pytest.approx((math.log(1000), 0))


def test_gap_fit_is_the_probability_that_fill_mask_gives():
    from transformers import pipeline

    guesses = pipeline("fill-mask", MASKED.name)("A [MASK] dog.", targets=["big", "old"])
    pool = Pool(
        Instance.locate("A vast dog.", "vast", "en"), tuple(g["token_str"] for g in guesses)
    )
    (fits,) = GapFit(MASKED).compute([pool], Runtime())
    assert fits == pytest.approx([math.log(guess["score"]) for guess in guesses], abs=1e-3)


def test_the_pair_is_what_the_tokenizer_makes_of_two_texts():
    from transformers import AutoModelForMaskedLM, AutoTokenizer

    name = "sentence-transformers/all-MiniLM-L6-v2"
    tokenizer, runtime = AutoTokenizer.from_pretrained(name), Runtime()
    pair = tokenizer(VERB[0], VERB[0].replace(VERB[1], "[MASK]"), return_tensors="pt")
    with TemporaryDirectory() as folder:
        network = AutoModelForMaskedLM.from_pretrained(name)
        network.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        (found,) = PairFilling(Model(folder), 3).compute([Instance.locate(*VERB, "en")], runtime)
    expected = network(**pair).logits[pair.input_ids == tokenizer.mask_token_id].log_softmax(-1)
    ids = tokenizer.convert_tokens_to_ids(list(found))
    assert list(found.values()) == pytest.approx(expected[0, ids].tolist(), abs=1e-3)


def test_random_masking_follows_the_seed_and_not_the_batch():
    runtime = Runtime()
    instances = [Instance.locate(*pair, "en") for pair in (VERB, NOUN)]
    together = PairFilling(MASKED, 5, 0.5, seed=1).compute(instances, runtime)[1]
    (alone,) = PairFilling(MASKED, 5, 0.5, seed=1).compute(instances[1:], runtime)
    (other,) = PairFilling(MASKED, 5, 0.5, seed=2).compute(instances[1:], runtime)
    assert alone == pytest.approx(together, abs=1e-3)
    assert alone != pytest.approx(other, abs=1e-3)


def test_lsbert_keeps_ten_common_words_of_other_stems(data):
    pool = Simplifier("lsbert", settings={"masked_model": MASKED})(*VERB)
    assert len(pool) == 10
    assert {"bought", "purchased", "obtained"} & set(words(pool)[:2])
    assert not {"acquire", "acquires", "acquiring"} & set(words(pool))
    assert all(c.scores["zipf"] > 3 and c.scores["ppdb_rank"] in (1, 10 / 3) for c in pool)


@pytest.mark.parametrize(
    ("lang", "sentence", "target", "expected"),
    [
        ("en", "They commenced the repairs.", "commenced", "began"),
        ("es", "Los alumnos aguardaban el autobús.", "aguardaban", "esperaban"),
        ("pt", "Os alunos aguardavam o ônibus.", "aguardavam", "esperavam"),
    ],
)
def test_tuner_inflects_synonyms_and_ranks_them_by_frequency(
    data, lang, sentence, target, expected
):
    pool = Simplifier("tuner", lang)(sentence, target)
    assert expected in words(pool)
    assert pool == sorted(pool, key=lambda candidate: -candidate.scores["zipf"])


def test_tuner_lets_the_sentence_choose_the_sense(data):
    tuner = Simplifier("tuner")
    horse = tuner("The rider left the saddle and reins on his mount, a tired horse.", "mount")
    land = tuner("The mount, a volcano with a steep summit, projects above every hill.", "mount")
    assert "saddle horse" in words(horse)
    assert "mountain" in words(land)


def test_ppdb_leaves_out_the_words_own_lemma(write):
    pairs = write("pairs.tsv", "houses\thouse\nhomes\thouses\nhouses\tbuildings\n")
    floor = Simplifier("ppdb", settings={"ppdb_file": pairs})
    assert words(floor("Old houses.", "houses")) == ["homes", "buildings"]


def test_only_a_quick_run_excuses_a_lexicon_that_is_out_of_reach(offline, out):
    quick, full = (
        run(RunOptions(systems=["ppdb"], dataset="sample", quick=quick, out=out))
        for quick in (True, False)
    )
    assert (quick.is_ok, full.is_ok) == (True, False)
    assert "mwa_ppdb" in quick.failures[0].reason


def test_simplify_explains_each_candidate(lexboard, data):
    done = lexboard("simplify", *ADJECTIVE, "--system", "ppdb", "--explain")
    assert done.stdout.splitlines()[2].split() == ["1", "mandatory", "ppdb", "1.000"]
