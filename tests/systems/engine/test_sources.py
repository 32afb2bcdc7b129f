import importlib
import os
import subprocess
import sys

import pytest

from lexboard.systems import LexboardError, Runtime, list_systems
from lexboard.systems.engine import sources, syntax
from lexboard.systems.engine.cache import Cache
from lexboard.systems.engine.fingerprints import content_digest, digest
from lexboard.systems.engine.predictor import Predictor
from lexboard.systems.engine.runtime import holds_a_model
from lexboard.systems.engine.sources import Sources
from lexboard.systems.instances import Instance
from lexboard.systems.settings import defaults

INSTANCES = [Instance.locate("A vast sea.", "vast", "en")]
DECLARED = "self_contained = True"
#: What `ast.dump` or `ast.unparse` writes differently from one Python to the next.
AWKWARD = b"""
class A:
    def f(self, x, *, y=u"\\U0001fae8"):
        return f"{x['a']!r:>{y}}" "" f'{x:{y}.{y}f} {y=}', lambda: (yield), x[1:, ...]
"""


def first_word(system, cache, runtime=None):
    predictor = Predictor(system, "en", {}, runtime or Runtime(cache=cache))
    return next(predictor.predict(INSTANCES).rows)[0].word


def load(file):
    return list_systems([file])[file.stem]


def test_the_digest_of_code_is_the_one_that_python_3_11_to_3_13_give():
    assert syntax.read_syntax(AWKWARD).digest[:12] == "14f2e0686c03"


def test_comments_and_layout_do_not_count_but_nesting_does():
    def of(source):
        return syntax.read_syntax(source.encode()).digest

    assert of("x = [1,\n 2]  # two") == of("x=[1,2]")
    assert len({of(s) for s in ("f([a], b)", "f([a, b])", "f(a, [b])", "0", "''", "None")}) == 6


def test_a_digest_covers_only_the_code_that_a_system_uses(monkeypatch):
    def covered(name, backend="tuned"):
        libraries = set()
        monkeypatch.setattr(sources, "_version", lambda package: libraries.add(package) or package)
        system = list_systems()[name]
        Sources(backend).of(system, holds_a_model(defaults(system)))
        return libraries & {"torch", "minicons"}

    assert covered("ppdb") == set()
    assert covered("base") == {"torch"}
    assert covered("base", "minicons") == {"torch", "minicons"}


def test_a_library_counts_by_its_version_under_another_import_name(plugin, monkeypatch):
    system, digests = load(plugin("yamled", "import yaml")), set()
    for version in ("1", "2"):
        monkeypatch.setattr(
            sources.metadata, "version", lambda name, own=version: own * (name == "PyYAML")
        )
        monkeypatch.setattr(sources, "_version", sources._version.__wrapped__)
        digests.add(Sources().of(system).digest)
        monkeypatch.undo()
    assert len(digests) == 2


def test_an_editable_package_counts_by_its_source(plugin, tmp_path):
    folder = tmp_path / "checkout"
    (folder / "wordlab-1.dist-info").mkdir(parents=True)
    (folder / "wordlab-1.dist-info/METADATA").write_text("Name: wordlab\nVersion: 1\n")
    (folder / "wordlab").mkdir()
    file, digests = plugin("editable", "from wordlab.words import WORD", DECLARED), set()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        for word in ("start", "stark"):
            (folder / "wordlab/words.py").write_text(f"WORD = {word!r}")
            code = Sources().of(load(file))
            digests.add(code.is_known and code.digest)
    assert len(digests - {False}) == 2


def test_a_plug_in_that_is_edited_after_loading_keeps_the_digest_of_what_runs(plugin):
    def write(word):
        return plugin("edited", f"return [[{word!r}]]", DECLARED)

    cache, system = Cache(), load(write("start"))
    before = Sources().of(system)
    file = write("stark")
    assert Sources().of(system) == before
    assert [first_word(system, cache), first_word(load(file), cache)] == ["start", "stark"]


def test_a_module_that_is_edited_after_its_import_is_never_cached(plugin, tmp_path, monkeypatch):
    (folder := tmp_path / "library").mkdir()
    monkeypatch.syspath_prepend(folder)
    (folder / "early.py").write_text("WORD = 'old'")
    module, cache = importlib.import_module("early"), Cache()
    (folder / "early.py").write_text("WORD = 'newer'")
    system = load(plugin("late", "import early; return [[early.WORD]]", DECLARED))
    assert first_word(system, cache) == "old"
    importlib.reload(module)
    assert first_word(system, cache) == "newer"
    del sys.modules["early"]


def test_a_module_that_is_edited_before_its_late_import_stores_nothing(plugin, write):
    write("tardy.py", "WORD = 'old'")
    system = load(plugin("late", "import tardy; return [[tardy.WORD]]", DECLARED))
    predictor = Predictor(system, "en", {}, Runtime())
    write("tardy.py", "WORD = 'newer'")
    with pytest.raises(LexboardError, match="edited during the run"):
        predictor.predict(INSTANCES)
    assert predictor.remaining(INSTANCES) == 1


@pytest.mark.parametrize("declaration", ["pass", DECLARED])
def test_a_notebooks_helper_reaches_its_system_and_its_stage(declaration):
    cell = f"""
from dataclasses import dataclass
from lexboard.systems import Stage, Submission
@dataclass(frozen=True)
class Step(Stage):
    name = "step"
    def compute(self, items, runtime):
        return [WORD for _ in items]
class System(Submission):
    name = "cell"
    {declaration}
    def predict(self, instances):
        return [[WORD + word] for word in self.runtime.run(Step(), instances)]
"""
    notebook, cache = {"__name__": "builtins_notebook"}, Cache()
    sys.modules["builtins_notebook"] = type(sys)("builtins_notebook")
    exec(cell, notebook)
    for notebook["WORD"] in ("a", "b"):
        assert first_word(notebook["System"], cache) == notebook["WORD"] * 2


def test_a_folders_digest_covers_subfolders_but_not_hidden_ones(tmp_path):
    digests = []
    for name in ("config.json", "2_Dense/model.bin", ".git/objects/ab"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
        digests.append(content_digest(tmp_path))
    assert digests[0] != digests[1] == digests[2]


def test_a_file_that_is_replaced_with_its_size_and_time_kept_has_another_digest(write):
    file = write("words", "start")
    before, status = content_digest(file), file.stat()
    write("other", "stark").replace(file)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert content_digest(file) != before


def test_values_whose_repr_hides_their_content_are_told_apart():
    import numpy
    from pydantic import SecretStr

    assert digest(SecretStr("a")) != digest(SecretStr("b"))
    assert digest(numpy.eye(1, 5000, 2000)) != digest(numpy.eye(1, 5000, 2001))


def test_importing_only_systems_switches_usage_reports_off():
    names = ("MLFLOW_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY")
    script = f"import os, lexboard.systems; print(*map(os.getenv, {names}))"
    environment = {name: value for name, value in os.environ.items() if name not in names}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == b"true 1\n"
