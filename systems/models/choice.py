"""Naming a model, and pinning the name to exact weights."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from lexboard.systems.errors import LexboardError
from lexboard.systems.fingerprints import content_digest


@dataclass(frozen=True)
class Model:
    """A model's hub name or folder, and its revision."""

    name: str
    revision: str = ""
    stand_in: bool = field(default=False, compare=False)

    @staticmethod
    def named(text: str) -> "Model":
        """From `NAME`, `NAME@REVISION` or a folder's path."""
        name, _, revision = text.partition("@")
        return Model(text) if Path(text).is_dir() else Model(name, revision)

    def __str__(self) -> str:
        name = Path(self.name).resolve().name if self.is_local else self.name
        return f"{name}@{self.revision[:12]}" if self.revision else name

    @property
    def is_local(self) -> bool:
        return Path(self.name).is_dir()

    def resolve(self, lang: str, multilingual: bool) -> "Model":
        """The model to use for a language, with its commit or, for a folder, its content digest."""
        revision = content_digest(Path(self.name), "[!.]*") if self.is_local else self._commit()
        return replace(self, revision=revision)

    def _commit(self) -> str:
        """The commit that this machine has, so that a run neither waits for nor follows the hub."""
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        revision = self.revision or None
        try:
            config = try_to_load_from_cache(self.name, "config.json", revision=revision)
            if not isinstance(config, str):
                config = hf_hub_download(self.name, "config.json", revision=revision)
        except (OSError, ValueError) as error:
            raise LexboardError(
                f"The model {self.name} is not a folder, and cannot be downloaded from the "
                f"Hugging Face hub ({type(error).__name__}). Check the name and the connection."
            ) from error
        return Path(config).parent.name


@dataclass(frozen=True)
class PerLanguage(Model):
    """An English model, its counterparts in other languages, and a multilingual model.

    That one stands in for the counterparts on request, and serves the languages without one.
    """

    others: dict[str, str] = field(default_factory=dict, hash=False)
    multilingual: str = ""

    def resolve(self, lang: str, multilingual: bool) -> Model:
        if lang == "en":
            return Model(self.name, self.revision).resolve(lang, multilingual)
        if lang not in self.others:
            return Model(self.multilingual).resolve(lang, multilingual)
        if multilingual and self.multilingual:
            return Model(self.multilingual, stand_in=True).resolve(lang, multilingual)
        try:
            return Model(self.others[lang]).resolve(lang, multilingual)
        except LexboardError as error:
            if not self.multilingual:
                raise
            raise LexboardError(
                f"{error} `--models multilingual` uses {self.multilingual} in its place."
            ) from error
