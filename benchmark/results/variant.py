"""What sets a row apart from the other rows of its system."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Variant:
    """How a run departs from its system's defaults."""

    fast: bool = False
    #: Whether a multilingual model stood in for the paper's own.
    stand_in: bool = False
    minicons: bool = False
    #: Empty if it is the usual one.
    precision: str = ""
    #: Each changed setting's name, and its value as the row's name shows it.
    changes: tuple[tuple[str, str], ...] = ()
    #: Whether the run came with the package, and was not made by its user.
    recorded: bool = False
    #: Tells a submission from a run of the same name.
    origin: str = ""
    #: Tells apart rows that would otherwise have one name.
    number: int = 1

    @property
    def assignments(self) -> list[str]:
        """The changed settings, such as `layer=8`."""
        return [f"{name}={value}" for name, value in self.changes]

    @property
    def parts(self) -> list[str]:
        """What stands in brackets after the system's name."""
        parts = [
            "fast" * self.fast,
            "stand-in" * self.stand_in,
            "minicons" * self.minicons,
            self.precision,
            *self.assignments,
            "recorded" * self.recorded,
            self.origin,
            str(self.number) * (self.number > 1),
        ]
        return [part for part in parts if part]

    @property
    def options(self) -> list[str]:
        """The options of `lexboard run` that give this variant, apart from its settings."""
        return [
            *["--fast"] * self.fast,
            *["--models", "multilingual"] * self.stand_in,
            *["--backend", "minicons"] * self.minicons,
            *["--precision", self.precision] * bool(self.precision),
        ]
