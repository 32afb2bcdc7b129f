import pytest
from typer.core import TyperOption
from typer.main import get_command
from typer.testing import CliRunner

from lexboard.cli.app import app

SINGLE = [
    (name, option.opts[0])
    for name, command in get_command(app).commands.items()
    for option in command.params
    if isinstance(option, TyperOption) and not (option.multiple or option.is_flag)
]


def test_every_option_that_takes_one_value_refuses_two():
    assert ("render", "--out") in SINGLE
    for name, option in SINGLE:
        result = CliRunner().invoke(app, [name, option, "1", f"{option}=2"])
        assert result.exit_code == 2
        assert f"{option} takes one value in `{name}`, but got '1' and '2'." in result.stderr


def test_a_switch_and_its_opposite_are_refused():
    result = CliRunner().invoke(app, ["ui", "--browser", "--no-browser"])
    assert "Give --browser or --no-browser, not both." in result.stderr


@pytest.mark.parametrize("again", [["--dataset", "sample"], ["--json"]])
def test_the_same_value_may_be_repeated(again, write):
    from lexboard.benchmark import load_gold

    rows = (f"{e.sentence}\t{e.target}\t{e.answers[0]}\n" for e in load_gold("sample").examples)
    file = write("run.tsv", "".join(rows))
    result = CliRunner().invoke(app, ["score", str(file), "--dataset", "sample", "--json", *again])
    assert result.exit_code == 0 and '"ACC@1": 1.0' in result.stdout
