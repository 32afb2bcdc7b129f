"""A system with its settings worked out for one language, and all that its predictions rest on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from lexboard.systems.contract import Submission, Training
from lexboard.systems.engine.fingerprints import content_digest, digest
from lexboard.systems.engine.plugins import enter_folder_of
from lexboard.systems.engine.runtime import Runtime, holds_a_model
from lexboard.systems.engine.sources import Code
from lexboard.systems.models.choice import Model
from lexboard.systems.settings import Settings, defaults, is_default


@dataclass(frozen=True)
class Setup:
    system: type[Submission]
    lang: str
    #: The settings that differ from their defaults.
    changes: Settings
    #: Every setting, with each model at its exact revision.
    settings: Settings
    #: The content digest of each download, by its path in a data folder.
    resources: dict[str, str]
    training: Training
    left_out: list[str]
    code: Code
    #: A digest of all else: settings, downloads, the language's record and how models compute.
    inputs: str

    @classmethod
    def of(cls, system: type[Submission], lang: str, changes: Settings, runtime: Runtime) -> Self:
        enter_folder_of(system)
        multilingual = runtime.execution.models == "multilingual"
        usual = defaults(system)
        changes = {
            name: value
            for name, value in changes.items()
            if name not in usual or not is_default(value, usual[name], lang, multilingual)
        }
        settings = {
            name: value.resolve(lang, multilingual) if isinstance(value, Model) else value
            for name, value in system.prepare(usual | changes).items()
        }
        blank = system.blank(settings, lang)
        resources = {each.path: content_digest(each.fetch()) for each in blank.resources()}
        inputs = digest(
            runtime.fingerprint(settings), resources, blank.language, runtime.execution.fast
        )
        code = runtime.sources.of(system, holds_a_model(settings))
        training, left_out = blank.training(), blank.left_out()
        return cls(system, lang, changes, settings, resources, training, left_out, code, inputs)

    @property
    def models(self) -> dict[str, Model]:
        return {name: value for name, value in self.settings.items() if isinstance(value, Model)}

    @cached_property
    def identity(self) -> str:
        return digest(self.code.digest, self.inputs)

    @property
    def may_be_cached(self) -> bool:
        """Whether the identity is all that a prediction depends on, besides its instance."""
        is_built_in = self.system.__module__.startswith("lexboard.systems.builtin.")
        return self.code.is_known and bool(vars(self.system).get("self_contained", is_built_in))
