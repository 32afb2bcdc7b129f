import json
import os
import pickle
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from lexboard.benchmark import RunOptions
from lexboard.leaderboard import run
from lexboard.systems import InputError, list_systems
from lexboard.systems.engine.sources import code_digest
from lexboard.systems.registry import Source

#: Kills its own process on the first sight of one instance.
MORTAL = (
    "import os, time, helper; time.sleep(0.3); mark = Path(__file__).with_name('died')\n"
    "        if instances[0].target == 'commence' and not mark.exists():\n"
    "            mark.touch(); os.kill(os.getpid(), 9)\n"
    "        return [[helper.WORD + i.target, str(os.getpid())] for i in instances]"
)
SMALL = {"masked_model": "distilbert/distilbert-base-uncased", "candidates": 4}


@pytest.mark.large
def test_two_workers_equal_one_process_and_survive_a_death(plugin, plug_ins_apart, write, out):
    write("helper.py", "WORD = 'un'")
    files = [plugin("mortal", MORTAL, "batch_size = 1"), plugin("faulty", "raise SystemExit(3)")]
    files += plug_ins_apart("helper")
    systems = ["faulty", "mortal", "north", "south", "base", "base+pll"]
    options = RunOptions(systems=systems, plugins=files, dataset="sample", settings=SMALL, out=out)
    report = run(replace(options, workers=2))
    assert [failure.reason for failure in report.failures] == ["SystemExit: 3"]
    mortal, north, south, base, pll = (success.run for success in report.successes)
    assert (north.words, south.words) == ([["north"]] * 12, [["south"]] * 12)
    assert files[0].with_name("died").exists()
    assert [row[0] for row in mortal.words] == [f"un{target}" for target in mortal.gold.targets]
    processes = {int(row[1]) for row in mortal.words}
    assert len(processes) >= 2 and os.getpid() not in processes
    # Equal to the last digit only if the stage ran once, for whichever worker asked later.
    assert pll.record.stage_seconds["masked_lm"] == pytest.approx(
        base.record.stage_seconds["masked_lm"], rel=1e-9
    )
    alone = run(replace(options, systems=systems[-2:], cache=False)).successes
    assert [success.run.words for success in alone] == [base.words, pll.words]
    assert alone[1].run.record.signature == pll.record.signature


@pytest.mark.large
def test_a_standing_cluster_runs_each_version_of_a_plug_in(start, wait_for, plugin, out, tmp_path):
    file, quiet = tmp_path / "scheduler.json", {"stderr": subprocess.DEVNULL, "cwd": out}
    local = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
    start("dask", "scheduler", "--port", 0, "--scheduler-file", file, *local, **quiet)
    start("dask", "worker", "--nthreads", 1, "--scheduler-file", file, *local, **quiet)
    wait_for(lambda: file.exists() and file.read_text().endswith("}"))
    address = json.loads(file.read_text())["address"]
    for word in ("start", "stark"):
        files = [plugin("remote", f"return [[{word!r}]] * len(instances)")]
        options = RunOptions(systems=["remote"], plugins=files, dataset="sample", out=out)
        assert run(replace(options, scheduler=address)).successes[0].run.words == [[word]] * 12


def test_a_plug_in_travels_with_its_neighbours_to_a_machine_without_them(plugin, tmp_path):
    folder = tmp_path / "elsewhere"
    folder.mkdir()
    (folder / "neighbour.py").write_text("WORD = 'far'")
    file = plugin("traveller", "import neighbour; return neighbour.WORD")
    system = list_systems([shutil.move(file, folder)])["traveller"]
    sent, expected = pickle.dumps(Source.of(system)), code_digest(system)
    shutil.rmtree(folder)
    arrived = pickle.loads(sent).load()
    assert not Path(arrived.predict.__code__.co_filename).is_relative_to(folder)
    assert (arrived().predict([]), code_digest(arrived)) == ("far", expected)


@pytest.mark.parametrize("wrong", [{"workers": 0}, {"workers": 2, "scheduler": "tcp://x:1"}])
def test_wrong_cluster_options_are_refused(wrong):
    with pytest.raises(InputError, match="--workers"):
        RunOptions(**wrong)
