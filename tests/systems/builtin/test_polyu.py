from lexboard.benchmark import RunOptions
from lexboard.leaderboard import run

SYSTEMS = ["base", "base+lmprob", "base+pll", "base+cossim", "base+all"]
SMALL = {
    "masked_model": "distilbert/distilbert-base-uncased",
    "causal_model": "openai-community/gpt2",
    "candidates": 5,
}


def test_the_five_systems_reorder_one_pool_and_are_charged_for_shared_stages(out):
    report = run(RunOptions(systems=SYSTEMS, dataset="sample", limit=2, settings=SMALL, out=out))
    runs = {success.run.record.system: success.run for success in report.successes}
    assert report.is_ok
    assert list(runs)[-2:] == ["base+pll", "base+all"]
    pools = [[sorted(words) for words in run.words] for run in runs.values()]
    assert all(pool == pools[0] for pool in pools)
    assert runs["base+cossim"].words != runs["base"].words
    charged = runs["base+all"].record.stage_seconds
    for stage in ("lmprob", "pll", "cossim"):
        assert abs(charged[stage] - runs[f"base+{stage}"].record.stage_seconds[stage]) < 1e-9
