"""The ranker's weights as a small JSON file."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lexboard.systems.contract import Training
from lexboard.systems.engine.files import write_text
from lexboard.systems.errors import InputError
from lexboard.systems.instances import Candidate

SHIPPED = Path(__file__).parent / "data/weights.json"


def linear_score(weights: dict[str, float], candidate: Candidate) -> float:
    """The weighted sum of a candidate's features."""
    return sum(weights.get(name, 0.0) * value for name, value in candidate.scores.items())


@dataclass(frozen=True)
class Weights:
    by_language: dict[str, dict[str, float]]
    training: Training

    def of(self, lang: str) -> dict[str, float]:
        if lang not in self.by_language:
            raise InputError(
                f"These weights are for {', '.join(self.by_language)}, not for {lang}."
            )
        return self.by_language[lang]

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            fields = json.loads(path.read_bytes())
            training = Training(tuple(fields["trained_on"]), frozenset(fields["sentences"].split()))
            return cls(fields["weights"], training)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is not a file of weights from `lexboard fit`.") from error

    def write(self, path: Path) -> None:
        fields = {
            "trained_on": self.training.datasets,
            "weights": self.by_language,
            "sentences": " ".join(sorted(self.training.sentences)),
        }
        write_text(path, json.dumps(fields, indent=1) + "\n")
