"""Files that download on first use, from pinned addresses, checked against their hashes."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from lexboard.systems.errors import UnavailableError

_TIMEOUT_SECONDS = 20


def cache_folder() -> Path:
    """Where downloads and parsed lexicons are kept."""
    return Path(os.environ.get("LEXBOARD_CACHE") or user_cache_path("lexboard")).expanduser()


@dataclass(frozen=True)
class Resource:
    """A file at `path` in a data folder, its address, and its hash as `algorithm:digits`."""

    path: str
    url: str
    hash: str

    def fetch(self) -> Path:
        """The file: from `LEXBOARD_DATA`, which is never written to, or else from the cache."""
        if folder := os.environ.get("LEXBOARD_DATA"):
            provided = Path(folder).expanduser() / self.path
            if provided.exists():
                if not self._is_intact(provided):
                    raise UnavailableError(
                        f"{provided} in LEXBOARD_DATA does not have the hash {self.hash}. "
                        f"Replace it with the file at {self.url}, or remove it."
                    )
                return provided
        cached = cache_folder() / "data" / self.path
        if not (cached.exists() and self._is_intact(cached)):
            self._download(cached)
        return cached

    def _is_intact(self, path: Path) -> bool:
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
