"""The other systems whose candidates a system uses."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lexboard.systems.contract import Submission, Training
    from lexboard.systems.engine.predictor import Predictor

#: Makes a system of whatever stands for one.
Find = Callable[[object], "type[Submission]"]


@dataclass(frozen=True)
class Member:
    """What a system inherits from one that it uses."""

    name: str
    training: "Training"
    left_out: tuple[str, ...]
    has_stand_in: bool
    #: False for predictions that were made elsewhere.
    is_timed: bool


@dataclass
class Members:
    """One system's members, which are met as it runs."""

    owner: type
    find: Find
    #: By the name, or else the `id`, of what stands for each. That is kept, so that its `id` is.
    predictors: dict[object, tuple[object, "Predictor"]] = field(default_factory=dict)
    #: These, and their members in turn.
    used: set[Member] = field(default_factory=set)
