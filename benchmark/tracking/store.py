"""Finding the MLflow store, and opening Lexboard's experiment in it."""

import logging
import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from lexboard.benchmark.memos import remembered
from lexboard.benchmark.results.folder import ResultsFolder
from lexboard.systems.engine.files import replacing
from lexboard.systems.engine.fingerprints import digest
from lexboard.systems.engine.resources import cache_folder

if TYPE_CHECKING:
    from filelock import BaseFileLock

EXPERIMENT = "lexboard"
_ARTIFACTS = "mlartifacts"
_SQLITE = "sqlite:///"
# Without this tag the UI opens on its pages for tracing chat applications.
_EXPERIMENT_TAGS = {"mlflow.experimentKind": "custom_model_development"}


@dataclass(frozen=True)
class Store:
    """An experiment in an MLflow store, to which a results folder logs."""

    results: ResultsFolder
    uri: str
    experiment: str
    #: Set if the store is a SQLite file.
    file: Path | None

    @classmethod
    def of(cls, results: ResultsFolder) -> Self:
        """The one that MLflow's environment variables name, or else the folder's own."""
        uri = os.environ.get("MLFLOW_TRACKING_URI", "").rstrip("/")
        experiment = os.environ.get("MLFLOW_EXPERIMENT_NAME") or EXPERIMENT
        if uri and not uri.startswith(_SQLITE):
            return cls(results, uri, experiment, None)
        path, mark, options = uri.removeprefix(_SQLITE).partition("?")
        file = Path(unquote(path)).resolve() if uri else results.mlflow_path
        return cls(results, _sqlite_uri(file) + mark + options, experiment, file)

    @property
    def is_in_folder(self) -> bool:
        return self.file == self.results.mlflow_path

    @property
    def is_own(self) -> bool:
        """Whether it is the default, which gets every run of the folder."""
        return self.is_in_folder and self.experiment == EXPERIMENT

    @property
    def id(self) -> str:
        """A name that shows no address, and stays when the folder moves."""
        place = "local" if self.is_in_folder else digest(self.uri)[:12]
        return place if self.experiment == EXPERIMENT else f"{place} {self.experiment}"

    @property
    def remedy(self) -> str:
        """What to do if it cannot be used."""
        if self.is_in_folder:
            return f"If {self.file} is damaged, delete it: it is filled again from the stored runs."
        return (
            "Check MLFLOW_TRACKING_URI, and that the store is up. "
            "It gets what it missed when it is next used."
        )

    def lock(self) -> "BaseFileLock":
        """Held while a process changes the store for this folder."""
        from filelock import FileLock

        return FileLock(self.results.path / ".mlflow.lock", is_singleton=True)

    def follow_move(self) -> None:
        """Tell a SQLite store where its artifacts are now. MLflow stores absolute paths."""
        if not (self.file and self.file.is_file() and self.file.stat().st_size):
            return
        home = self.file.with_name(_ARTIFACTS)
        with closing(sqlite3.connect(self.file, timeout=60)) as database, database:
            query = "SELECT artifact_location FROM experiments WHERE artifact_location LIKE ?"
            for (old,) in database.execute(query, [f"file:%/{_ARTIFACTS}"]).fetchall():
                was = Path(url2pathname(urlsplit(old).path))
                # A copy of a results folder has artifacts of its own, though the old ones remain.
                if was != home and (self.is_in_folder or (home.is_dir() and not was.exists())):
                    _replace_prefix(database, old, home.as_uri())

    def open(self) -> tuple[Any, str]:
        """An MLflow client and the id of the experiment, which is created if need be."""
        # MLflow's defaults wait minutes for a server that is down.
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "10")
        os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
        from mlflow import MlflowClient

        logging.getLogger("mlflow").setLevel(logging.ERROR)
        with self.lock():
            if self.file and not self.file.exists():
                _create_database(self.file)
            self.follow_move()
            client = MlflowClient(self.uri)
            if experiment := client.get_experiment_by_name(self.experiment):
                if experiment.lifecycle_stage == "deleted":
                    client.restore_experiment(experiment.experiment_id)
                return client, experiment.experiment_id
            artifacts = self.file.with_name(_ARTIFACTS).as_uri() if self.file else None
            return client, client.create_experiment(self.experiment, artifacts, _EXPERIMENT_TAGS)


def _sqlite_uri(path: Path) -> str:
    return _SQLITE + path.as_posix().replace("%", "%25").replace("?", "%3F")


def _create_database(path: Path) -> None:
    """MLflow takes seconds to make its tables, so they are made once and copied."""
    import mlflow

    blank = remembered(cache_folder() / "mlflow.pickle", mlflow.__version__, _blank_database)
    with replacing(path) as scratch:
        scratch.write_bytes(blank)
    _open_and_close(path)


def _blank_database() -> bytes:
    """It lacks the default experiment, which holds a path. MLflow adds that when it opens it."""
    with TemporaryDirectory() as folder:
        _open_and_close(file := Path(folder, "blank.db"))
        with closing(sqlite3.connect(file)) as database, database:
            database.execute("DELETE FROM experiments")
        return file.read_bytes()


def _open_and_close(path: Path) -> None:
    """This also drops the connections that MLflow has kept to an earlier file of that name."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    SqlAlchemyStore(_sqlite_uri(path), path.with_name(_ARTIFACTS).as_uri()).engine.dispose()


def _replace_prefix(database: sqlite3.Connection, old: str, new: str) -> None:
    for table, column in (("experiments", "artifact_location"), ("runs", "artifact_uri")):
        database.execute(
            f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
            f"WHERE instr({column} || '/', :old || '/') = 1",
            {"old": old, "new": new},
        )
