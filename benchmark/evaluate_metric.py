"""The task's metrics as a Hugging Face `evaluate.Metric`."""

from collections.abc import Sequence

import datasets
import evaluate

from lexboard.benchmark.metrics import Words, compute_metrics


class LexicalSimplification(evaluate.Metric):  # type: ignore[misc]
    """The ten official and fifty extended metrics of TSAR-2022."""

    def _info(self) -> evaluate.MetricInfo:
        words = datasets.List(datasets.Value("string"))
        return evaluate.MetricInfo(
            description=self.__doc__,
            citation="Saggion et al. (2022). Findings of the TSAR-2022 Shared Task.",
            inputs_description=(
                "predictions: per instance, the substitutes, best first.\n"
                "references: per instance, each answer once for every person who gave it.\n"
                "targets (optional, to compute() only): the hard words, which never count."
            ),
            features=datasets.Features(predictions=words, references=words),
        )

    def _compute(
        self,
        predictions: Sequence[Words],
        references: Sequence[Words],
        targets: Words | None = None,
    ) -> dict[str, float]:
        return compute_metrics(list(predictions), list(references), targets)
