"""Files that download on first use, from pinned addresses, checked against their hashes."""

import hashlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from lexboard.systems.engine.files import write_text
from lexboard.systems.engine.fingerprints import content_digest
from lexboard.systems.errors import UnavailableError

_TIMEOUT_SECONDS = 20


def cache_folder() -> Path:
    """Where downloads and parsed lexicons are kept."""
    return Path(os.environ.get("LEXBOARD_CACHE") or user_cache_path("lexboard")).expanduser()


def seal(path: Path, content: Path) -> None:
    """Note the digest of a file or folder that is about to be moved to `path` in the cache."""
    write_text(_seal_of(path), content_digest(content))


def is_as_sealed(path: Path) -> bool:
    """Whether nothing has changed since then. What has no seal is taken as it is."""
    return (
        not _seal_of(path).exists() or _seal_of(path).read_bytes() == content_digest(path).encode()
    )


def _seal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.digest")


@dataclass(frozen=True)
class Resource:
    """A file at `path` in a data folder, its address, and its hash as `algorithm:digits`.

    With `folder_in_zip`, the download is an archive, and `path` is that folder of it, unpacked.
    """

    path: str
    url: str
    hash: str
    folder_in_zip: str = ""

    def fetch(self) -> Path:
        """Its path on this machine, after downloading it if need be."""
        if found := self.find():
            return found
        (self._unpack if self.folder_in_zip else self._download)(self._cached)
        return self._cached

    def find(self) -> Path | None:
        """Its path in `LEXBOARD_DATA`, which is never written to, or else in the cache."""
        if folder := os.environ.get("LEXBOARD_DATA"):
            provided = Path(folder).expanduser() / self.path
            if self._is_intact(provided):
                return provided
            if provided.exists():
                raise UnavailableError(
                    f"{provided} in LEXBOARD_DATA does not have the hash {self.hash}. "
                    f"Replace it with the file at {self.url}, or remove it."
                )
        return self._cached if self._is_intact(self._cached) else None

    @property
    def _cached(self) -> Path:
        return cache_folder() / "data" / self.path

    def _unpack(self, destination: Path) -> None:
        destination.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=destination.parent, prefix=".") as scratch:
            self._download(archive := Path(scratch, "archive.zip"))
            shutil.unpack_archive(archive, scratch)
            unpacked = Path(scratch, self.folder_in_zip)
            seal(destination, unpacked)
            try:
                if destination.exists() and not is_as_sealed(destination):
                    destination.rename(Path(scratch, ".damaged"))
                unpacked.rename(destination)
            except OSError:
                if not destination.exists():  # Or else another process was quicker.
                    raise

    def _is_intact(self, path: Path) -> bool:
        # The hash of an unpacked folder's archive was checked when it was downloaded.
        if self.folder_in_zip or not path.is_file():
            return bool(self.folder_in_zip) and path.is_dir() and is_as_sealed(path)
        algorithm, digits = self.hash.split(":")
        with path.open("rb") as file:
            return hashlib.file_digest(file, algorithm).hexdigest() == digits

    def _download(self, destination: Path) -> None:
        import pooch

        pooch.get_logger().setLevel("WARNING")
        downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
        try:
            pooch.retrieve(
                self.url, self.hash, destination.name, destination.parent, downloader=downloader
            )
        except ValueError as error:
            raise self._unavailable("what arrived does not have the expected hash") from error
        except OSError as error:
            raise self._unavailable(error.strerror or type(error).__name__) from error

    def _unavailable(self, reason: str) -> UnavailableError:
        return UnavailableError(
            f"Cannot download {self.path} from {self.url} ({reason}). Check the connection, or "
            f"set LEXBOARD_DATA to a folder that holds {self.path}."
        )
