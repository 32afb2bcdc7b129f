"""A user's own dataset: a file, a table in memory, or anything that `datasets` loads."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lexboard.benchmark.datasets.reading import Row, Source, read_rows, source_name
from lexboard.systems import InputError
from lexboard.systems.errors import unknown

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*(:.+)?")
_FILE_SUFFIXES = (".tsv", ".csv", ".txt", ".json", ".jsonl")
_SAVED_MARKS = ("dataset_dict.json", "state.json")


@dataclass(frozen=True)
class OwnData:
    source: Source

    @cached_property
    def _path(self) -> Path | None:
        """None for a table in memory, or a hub id."""
        if not isinstance(self.source, str | os.PathLike):
            return None
        path = Path(self.source).expanduser()
        is_hub_id = isinstance(self.source, str) and _HUB_ID.fullmatch(self.source)
        return None if is_hub_id and not (path.exists() or path.suffix in _FILE_SUFFIXES) else path

    @property
    def file(self) -> Path | None:
        return self._path if self._path and not self._path.is_dir() else None

    @property
    def name(self) -> str:
        if self._path:
            return self._path.stem if self.file else self._path.resolve().name
        if isinstance(self.source, str):
            return self.source
        table = next(iter(self.source.values())) if self.splits else self.source
        given = getattr(table, "attrs", {}).get("name")
        return str(given or getattr(getattr(table, "info", None), "dataset_name", None) or "table")

    @property
    def splits(self) -> list[str]:
        """Empty for a single table, which is used whole."""
        return list(map(str, self._loaded)) if isinstance(self._loaded, Mapping) else []

    def rows(self, split: str, columns: str | None) -> list[Row]:
        if not self.splits:
            return read_rows(self._loaded, columns)
        if split not in self.splits:
            raise unknown(f"split of {source_name(self.source)}", split, self.splits)
        parts = self._loaded[split]
        files = parts.files if isinstance(parts, _TextFiles) else [parts]
        return [row for file in files for row in read_rows(file, columns)]

    @cached_property
    def _loaded(self) -> Any:
        """A table or file, or one for each split."""
        if self.file or not isinstance(self.source, str | os.PathLike):
            return self.source
        import datasets

        try:
            if self._path and any((self._path / mark).exists() for mark in _SAVED_MARKS):
                return datasets.load_from_disk(str(self._path))
            repository, _, config = (str(self._path), "", "") if self._path else self._hub_id
            builder = datasets.load_dataset_builder(repository, config or None)
            if builder.name != "csv":
                builder.download_and_prepare()
                return builder.as_dataset()
            # Its CSV reader swallows unbalanced quotation marks, and drops words such as "null".
            downloaded = datasets.DownloadManager().download(dict(builder.config.data_files))
        except (OSError, ValueError, RuntimeError, datasets.exceptions.DatasetsError) as error:
            raise InputError(f"Cannot load the dataset {self.source}: {error}") from error
        return {str(split): _TextFiles(list(files)) for split, files in downloaded.items()}

    @property
    def _hub_id(self) -> tuple[str, str, str]:
        return str(self.source).partition(":")


@dataclass(frozen=True)
class _TextFiles:
    files: list[str]
