"""Naming a model, and pinning the name to exact weights."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from lexboard.systems.engine.fingerprints import content_digest
from lexboard.systems.errors import InputError, LexboardError
from lexboard.systems.languages import language

_TIMEOUT_SECONDS = 15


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
        folder = Path(text).expanduser()
        return Model(str(folder.absolute())) if text and folder.is_dir() else Model(name, revision)

    def __str__(self) -> str:
        name = Path(self.name).resolve().name if self.is_local else self.name
        return f"{name}@{self.revision[:12]}" if self.revision else name

    @property
    def is_local(self) -> bool:
        return Path(self.name).is_dir()

    def choose(self, lang: str, multilingual: bool) -> "Model":
        """The model to use for a language."""
        return self

    def resolve(self, lang: str, multilingual: bool) -> "Model":
        """That model with its commit or, for a folder, its content digest."""
        model = self.choose(lang, multilingual)
        if model.is_local:
            return replace(model, revision=content_digest(Path(model.name)))
        try:
            return replace(model, revision=model._commit())
        except (OSError, ValueError) as error:
            stand_in = self.choose(lang, multilingual=True)
            way_out = f" `--models multilingual` uses {stand_in} in its place." * (
                stand_in != model
            )
            if type(error).__name__ == "GatedRepoError":
                raise LexboardError(
                    f"The model {model.name} is gated. Accept its terms on its page on the hub, "
                    f"and log in with `hf auth login`.{way_out}"
                ) from error
            raise LexboardError(
                f"The model {model.name} is not a folder, and cannot be downloaded from the "
                f"hub ({type(error).__name__}). Check the name and the connection.{way_out}"
            ) from error

    def _commit(self) -> str:
        """The commit that this machine has, so that a run neither waits for nor follows the hub."""
        import huggingface_hub as hub

        revision = self.revision or None
        config = hub.try_to_load_from_cache(self.name, "config.json", revision=revision)
        if not isinstance(config, str):
            try:
                # Without a connection this fails at once, where a download retries for long.
                hub.get_hf_file_metadata(
                    hub.hf_hub_url(self.name, "config.json", revision=revision),
                    timeout=_TIMEOUT_SECONDS,
                )
            except hub.utils.httpx.TransportError as error:  # type: ignore[attr-defined]
                raise ConnectionError(error) from error
            config = hub.hf_hub_download(self.name, "config.json", revision=revision)
        return Path(config).parent.name


@dataclass(frozen=True)
class PerLanguage(Model):
    """An English model, its counterparts in other languages, and a multilingual model.

    That one stands in for the counterparts on request, and serves the languages without one.
    """

    others: dict[str, str] = field(default_factory=dict, hash=False)
    multilingual: str = ""
    #: Under this name, a language's record may have a counterpart too.
    role: str = ""

    def choose(self, lang: str, multilingual: bool) -> Model:
        own = self.others.get(lang) or language(lang).models.get(self.role)
        if own and not (multilingual and self.multilingual):
            return Model.named(own)
        if lang == "en":
            return Model(self.name, self.revision)
        if not self.multilingual:
            raise InputError(
                f"{self.name} is an English model, and has no counterpart for "
                f"{language(lang).name}. Name one with --set."
            )
        return Model(self.multilingual, stand_in=bool(own))
