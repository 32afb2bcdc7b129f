"""What is known of a dataset that has a name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from lexboard.benchmark.datasets.gold import Visibility
from lexboard.benchmark.datasets.reading import Row, Source, read_rows
from lexboard.systems import Resource


@dataclass(frozen=True)
class Restricted:
    """A file that needs permission, and the public one that is used without it."""

    fetch: Callable[[], Path]
    public: Resource


@dataclass(frozen=True)
class DatasetSpec:
    """A dataset's credit, and where each language and split comes from."""

    title: str
    credit: str
    licence: str
    url: str
    files: Mapping[tuple[str, str], Resource | Path | Restricted | Callable[[], Source]]
    read: Callable[[Source], list[Row]] = read_rows
    #: None if it has to be told from the answers.
    has_votes: bool | None = True
    visibility: Visibility = "public"
    #: Whether it is one file, from which `train` and `dev` are drawn.
    is_one_file: bool = False
    #: Whether a model wrote its answers, and not people.
    is_model_labelled: bool = False
    #: The function that a plug-in registered.
    loader_name: str = ""

    @property
    def languages(self) -> list[str]:
        return list(dict.fromkeys(lang for lang, _ in self.files))

    @property
    def splits(self) -> list[str]:
        return list(dict.fromkeys(split for _, split in self.files))

    @property
    def downloads(self) -> dict[tuple[str, str], Resource]:
        """The public files, by language and split."""
        files = {k: f.public if isinstance(f, Restricted) else f for k, f in self.files.items()}
        return {part: file for part, file in files.items() if isinstance(file, Resource)}
