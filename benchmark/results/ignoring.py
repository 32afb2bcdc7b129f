"""Keeping a results folder out of git, since its gold answers may be a hidden test set."""

from pathlib import Path

from lexboard.systems.engine.files import write_text

_ALL = "# Lexboard's files here may hold a private test set.\n*\n"
#: Named one by one, since the folder may also be the user's own. The site is there to be published.
_TOP = """\
# Lexboard's working files. Each of its folders here has a .gitignore of its own.
/cache.sqlite*
/cache.damaged
/mlflow.db*
/lexboard-history.json
/.history.lock
/mlflow-ui.log
/.mlflow*
/runs/.mlflow*
/.runs.lock
/.site.lock
/.site-memos/
/.submissions.lock
"""


def ignore_working_files(results: Path) -> None:
    _write_unless_present(results, _TOP)


def ignore_all_in(folder: Path) -> None:
    """For a folder that holds only Lexboard's files."""
    _write_unless_present(folder, _ALL)


def _write_unless_present(folder: Path, patterns: str) -> None:
    if not (file := folder / ".gitignore").exists():
        write_text(file, patterns)
