"""Writing a new leaderboard's repository."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from lexboard.benchmark.datasets import DATASETS, Gold, load_golds
from lexboard.leaderboard.repository.configuration import (
    CONFIGURATION,
    Configuration,
    DatasetChoice,
)
from lexboard.leaderboard.repository.wheel import own_wheel
from lexboard.systems import InputError

#: Each file's template. Packaging leaves out files whose names start with a dot.
_TEMPLATES = {
    "README.md": "README.md",
    "submissions/README.md": "submissions.md",
    ".github/workflows/check.yml": "check.yml",
    ".github/workflows/publish.yml": "publish.yml",
    CONFIGURATION: "lexboard.toml",
}


def init(
    folder: Path | str,
    datasets: Sequence[Path | str] = ("sample",),
    *,
    title: str = "",
    langs: Sequence[str] = (),
    split: str = "test",
    columns: str | None = None,
    hidden_gold: bool = True,
) -> list[Path]:
    """Write a leaderboard's files, and return them. No file that exists is overwritten.

    A gold file is copied to `gold/`, and its instances to `sentences/` without their answers.
    """
    root = Path(folder).expanduser().resolve()
    if (root / CONFIGURATION).exists():
        raise InputError(f"{root} is a leaderboard already. Edit its {CONFIGURATION}.")
    files: dict[str, bytes] = {}
    blank = DatasetChoice(gold="", lang=list(langs), split=split, columns=columns)
    sources = [datasets] if isinstance(datasets, Path | str) else datasets
    names = Counter(Path(source).stem for source in sources)
    configuration = Configuration(
        title=title or root.name,
        datasets=[_taken_in(s, blank, files, names[Path(s).stem] > 1) for s in sources],
        hidden_gold=hidden_gold,
        runs_per_team=3,
    )
    wheel, content = own_wheel()
    files |= {f"tools/{wheel}": content} | dict(_filled_templates(configuration))
    if (root / "README.md").exists():
        del files["README.md"]
    for path, content in ((root / name, content) for name, content in files.items()):
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists, and would be overwritten. Move it away first.")
    root.mkdir(parents=True, exist_ok=True)
    with (root / ".gitignore").open("a", encoding="utf-8") as ignored:
        ignored.write("\n" * bool(ignored.tell()) + "/site/\n" + "/gold/\n" * hidden_gold)
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return [root / name for name in (".gitignore", *files)]


def _taken_in(
    source: Path | str, blank: DatasetChoice, files: dict[str, bytes], has_namesake: bool
) -> DatasetChoice:
    """A dataset's table in the configuration. The files that it names are added to `files`."""
    if source in DATASETS:
        load_golds(source, blank.lang, blank.split)
        return replace(blank, gold=str(source), columns=None)
    path = Path(source).expanduser()
    if not path.is_file():
        raise InputError(f"{source} is neither a file nor one of: {', '.join(DATASETS)}.")
    golds = load_golds(path, blank.lang, blank.split, blank.columns)
    if not golds[0].has_answers:
        raise InputError(f"{source} has no answers. Name the gold file.")
    place = Path(path.resolve().parent.name * has_namesake, path.name)
    gold = f"gold/{place.as_posix()}"
    sentences = f"sentences/{place.with_suffix('.tsv').as_posix()}"
    if sentences in files:
        raise InputError(f"Two datasets would be {place}. Rename one of the files.")
    files |= {gold: path.read_bytes(), sentences: "".join(_unlabelled(golds)).encode()}
    return replace(blank, gold=gold, sentences=sentences, lang=[gold.lang for gold in golds])


def _unlabelled(golds: Sequence[Gold]) -> Iterator[str]:
    """A table of the instances, with their offsets if a sentence has one target twice."""
    examples = [example for gold in golds for example in gold.examples]
    width = 5 if any(example.is_later_occurrence for example in examples) else 3
    rows = [(e.lang, e.sentence, e.target, *(e.span or ("", ""))) for e in examples]
    for row in [("language", "sentence", "target", "start", "end"), *rows]:
        yield "\t".join(map(str, row[:width])) + "\n"


def _filled_templates(configuration: Configuration) -> Iterator[tuple[str, bytes]]:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        # GitHub's workflows have a use of their own for the usual braces.
        variable_start_string="<<",
        variable_end_string=">>",
    )
    # A JSON string, boolean or list is also one in TOML.
    templates.filters["toml"] = lambda value: json.dumps(value, ensure_ascii=False)
    for name, template in _TEMPLATES.items():
        yield name, templates.get_template(template).render(vars(configuration)).encode()
