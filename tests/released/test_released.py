from lexboard.benchmark import ResultsFolder, RunOptions, load_gold
from lexboard.leaderboard import compare, render, run

#: The ACC@1 that the release printed for each row on the private set.
PRIVATE = {"An entry": 9 / 12, "ppdb": 7 / 12, "llm (model=tiny)": 1 / 12}


def test_every_run_opens_with_its_name_and_its_score(released):
    runs = ResultsFolder(released / "results").runs()
    assert len(runs) == 8
    private = {run.record.label: run for run in runs if run.gold.is_own}
    assert "shorter (fast, bfloat16, letters=3)" in private
    scores = {name: private[name].gold.score(private[name].words)["ACC@1"] for name in PRIVATE}
    assert scores == PRIVATE
    assert private["An entry"].record.credit == "A lab"
    for stored in runs:
        gold = stored.gold
        source = released / "private.tsv" if gold.is_own else gold.dataset
        assert gold == load_gold(source, gold.lang).sample(len(gold.examples))


def test_new_runs_join_the_stored_ones_and_the_set_stays_private(released):
    out, private = released / "results", released / "private.tsv"
    plugins, settings = [released / "shorter.py"], {"letters": 5}
    options = RunOptions(
        systems=["shorter"], plugins=plugins, settings=settings, dataset=private, out=out
    )
    assert run(options).is_ok
    table = compare((), load_gold(private), out=out).table().markdown()
    assert all(name in table for name in (*PRIVATE, "letters=5", "letters=3"))
    published = "".join(file.read_text() for file in render(out).parent.rglob("*.*"))
    assert "An entry" in published and "ferry" not in published
