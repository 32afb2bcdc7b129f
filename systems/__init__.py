"""What a lexical simplification system is, and all that one is built from.

Nothing here sees a gold answer, and importing it loads no heavy library.
"""

from lexboard.systems.contract import Paper, Submission
from lexboard.systems.engine.execution import Execution
from lexboard.systems.engine.resources import Resource
from lexboard.systems.engine.runtime import Runtime, Stage
from lexboard.systems.errors import InputError, LexboardError, UnavailableError
from lexboard.systems.instances import Candidate, Instance, Pool
from lexboard.systems.models.choice import Model, PerLanguage
from lexboard.systems.registry import list_systems, register
from lexboard.systems.simplify import Simplifier

__all__ = [
    "Candidate",
    "Execution",
    "InputError",
    "Instance",
    "LexboardError",
    "Model",
    "Paper",
    "PerLanguage",
    "Pool",
    "Resource",
    "Runtime",
    "Simplifier",
    "Stage",
    "Submission",
    "UnavailableError",
    "list_systems",
    "register",
]
