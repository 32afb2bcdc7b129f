"""How a job ended."""

from dataclasses import dataclass

from lexboard.benchmark.results.folder import StoredRun


@dataclass(frozen=True)
class Success:
    """A stored run and its metrics."""

    run: StoredRun
    metrics: dict[str, float]
    #: Whether nothing had to be computed.
    was_cached: bool = False
    #: Which of the systems that were asked for it comes from, counted from 0.
    position: int | None = None

    def __repr__(self) -> str:
        return f"<Success: {self.run.record.label} on {self.run.gold.name}>"

    def summary(self) -> dict[str, object]:
        """What `lexboard run --json` prints."""
        record, gold = self.run.record, self.run.gold
        return {
            "system": record.system,
            "label": record.label,
            "dataset": gold.dataset,
            "lang": gold.lang,
            "split": gold.split,
            "instances": len(gold.examples),
            "metrics": self.metrics,
            "seconds": record.seconds,
            "processor_seconds": record.processor_seconds,
            "stage_seconds": record.stage_seconds,
            "loading_seconds": record.loading_seconds,
            "counts": record.counts,
            "seen_in_training": record.seen_instances,
            "hardware": record.hardware,
            "signature": record.signature,
            "predictions": str(self.run.predictions_path),
        }


@dataclass(frozen=True)
class Failure:
    """A job, or the logging, that did not finish."""

    name: str
    reason: str
    #: Set for an error that Lexboard did not foresee, such as a fault in a plug-in.
    traceback: str = ""
    #: A `--quick` run goes without the systems whose lexicons are out of reach.
    is_excused: bool = False
    #: The name of the exception's class.
    error_type: str = ""
    position: int | None = None

    @property
    def public_reason(self) -> str:
        """What may be published. Any message may quote a key, an endpoint or a path."""
        return f"{self.error_type or 'An error'}. Its message was shown where the command ran."


Outcome = Success | Failure
