"""Writing the static site."""

from collections import defaultdict
from pathlib import Path

from lexboard.benchmark import DATASETS, ResultsFolder
from lexboard.benchmark.metrics import OFFICIAL, floored
from lexboard.benchmark.results import DEFAULT_FOLDER
from lexboard.leaderboard.formats import duration
from lexboard.systems.files import write_text


def render(out: Path | str = DEFAULT_FOLDER) -> Path:
    """Write the site from the stored results, and return its page."""
    from jinja2 import Environment, FileSystemLoader

    results = ResultsFolder(out)
    tables = defaultdict(list)
    for run in results.current_runs():
        tables[run.gold].append((run.record, run.gold.score(run.words)))
    for rows in tables.values():
        rows.sort(key=lambda row: -row[1]["ACC@1"])
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True
    )
    templates.filters.update(floored=floored, duration=duration)
    page = templates.get_template("index.html").render(
        tables=tables, metrics=OFFICIAL, datasets=DATASETS
    )
    write_text(results.page_path, page)
    return results.page_path
