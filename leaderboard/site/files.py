"""Putting the site's files in a folder, and touching no file there that Lexboard did not write.

The page says who made it. A board's script names its board, and so vouches for the downloads that
have its name.
"""

import json
from collections.abc import Mapping
from pathlib import Path

from lexboard.systems import InputError
from lexboard.systems.engine.files import remove_scratch, write_files

PAGE = "index.html"
#: The folder beside the page that holds each board's script and downloads.
BOARDS = "boards"
#: The script is written first and deleted last, so that no download is ever left without it.
_EXTENSIONS = ("js", "csv", "json", "tex")
_PAGE_MARK = b"<p>Made with Lexboard.</p>"


def script(board_id: str, content: str) -> str:
    """JSON as a script, since a page that is opened from disk may not fetch."""
    return f"{_script_start(board_id)}{content});\n"


def _script_start(board_id: str) -> str:
    return f"lexboard.receive({json.dumps(board_id)}, "


def check_page(folder: Path) -> None:
    """Raise an error if the folder has a page that is somebody else's."""
    page = folder / PAGE
    if page.exists() and not (page.is_file() and _PAGE_MARK in page.read_bytes()):
        raise _not_ours(page)


def update(folder: Path, page: str, boards: Mapping[str, Mapping[str, str]]) -> None:
    """Write the page and each board's files, by id and extension, and delete other boards'."""
    check_page(folder)
    ours = {path.stem for path in (folder / BOARDS).glob("*.js") if _is_our_script(path)}
    for path in (path for new in boards.keys() - ours for path in _paths(folder, new)):
        if path.exists():
            raise _not_ours(path)
    for path in (path for stale in ours - boards.keys() for path in _paths(folder, stale)[::-1]):
        path.unlink(missing_ok=True)
    remove_scratch(folder)
    remove_scratch(folder / BOARDS)
    files = [
        (path, [texts[path.suffix[1:]]])
        for board_id, texts in boards.items()
        for path in _paths(folder, board_id)
    ]
    write_files([*files, (folder / PAGE, [page])])


def _paths(folder: Path, board_id: str) -> list[Path]:
    return [folder / BOARDS / f"{board_id}.{extension}" for extension in _EXTENSIONS]


def _is_our_script(path: Path) -> bool:
    start = _script_start(path.stem).encode()
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(start)) == start


def _not_ours(path: Path) -> InputError:
    return InputError(
        f"Lexboard did not write {path}, and will not overwrite it. "
        "Move it away, or choose another folder."
    )
