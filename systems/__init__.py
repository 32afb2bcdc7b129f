"""What a lexical simplification system is, and all that one is built from.

Nothing here sees a gold answer, and importing it loads no heavy library.
"""

import os

from lexboard.systems.composing import CandidatesOf, fuse
from lexboard.systems.contract import Paper, Submission
from lexboard.systems.engine.execution import Execution
from lexboard.systems.engine.resources import Resource
from lexboard.systems.engine.runtime import Runtime, Stage
from lexboard.systems.errors import InputError, LexboardError, UnavailableError
from lexboard.systems.instances import Candidate, Instance, Pool
from lexboard.systems.languages import Language, language, register_language
from lexboard.systems.models.choice import Model, PerLanguage
from lexboard.systems.publishing import Public
from lexboard.systems.registry import list_systems, register
from lexboard.systems.simplify import Simplifier

# These libraries report their use unless they are told not to before they are imported.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")

__all__ = [
    "Candidate",
    "CandidatesOf",
    "Execution",
    "InputError",
    "Instance",
    "Language",
    "LexboardError",
    "Model",
    "Paper",
    "PerLanguage",
    "Pool",
    "Public",
    "Resource",
    "Runtime",
    "Simplifier",
    "Stage",
    "Submission",
    "UnavailableError",
    "fuse",
    "language",
    "list_systems",
    "register",
    "register_language",
]
