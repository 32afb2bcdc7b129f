"""A linear ranker fitted with a softmax over each instance's candidates."""

from collections.abc import Sequence

import torch

from lexboard.systems import Candidate, InputError

#: The L2 penalties on the weights that all languages share, and on each one's departure from them.
#: They are divided by the number of instances, so that few instances give cautious weights.
SHARED_PENALTY = 6.4
OWN_PENALTY = 25.5


def fit_listwise(
    examples: Sequence[tuple[str, list[Candidate], list[int]]], without: str = ""
) -> dict[str, dict[str, float]]:
    """Each language's weight for each feature, from a language, candidates and votes per instance.

    The densely labelled English data thus also informs the other languages' weights.
    """
    langs, size = sorted({lang for lang, _, _ in examples}), len(examples)
    examples = [example for example in examples if any(example[2])]
    if not examples:
        raise InputError("No gold answer is among the candidates, so there is nothing to fit on.")
    present = {(lang, name) for lang, row, _ in examples for name in row[0].scores}
    names = sorted({name for _, name in present if name.partition("_")[0] != without})

    def padded(rows: list[list[float]] | list[list[list[float]]]) -> torch.Tensor:
        tensors = [torch.tensor(row, dtype=torch.float64) for row in rows]
        return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True)

    features = padded(
        [[[c.scores.get(n, 0.0) for n in names] for c in row] for _, row, _ in examples]
    )
    votes = padded([list(map(float, row)) for _, _, row in examples])
    is_real = padded([[1.0] * len(row) for _, row, _ in examples]) > 0
    language = torch.tensor([langs.index(lang) for lang, _, _ in examples])
    # Only differences within an instance matter, so features are scaled by those.
    means = features.sum(1, keepdim=True) / is_real.sum(1)[:, None, None]
    centred = (features - means) * is_real[..., None]
    scale = centred[is_real].square().mean(0).sqrt().clamp(min=0.05)
    scaled, wanted = centred / scale, votes.sqrt() / votes.sqrt().sum(1, keepdim=True)

    shared = torch.zeros(len(names), dtype=torch.float64, requires_grad=True)
    own = torch.zeros(len(langs), len(names), dtype=torch.float64, requires_grad=True)
    optimiser = torch.optim.LBFGS([shared, own], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        scores = (scaled @ (shared + own)[language, :, None]).squeeze(-1)
        log_p = scores.masked_fill(~is_real, -1e9).log_softmax(1)
        # Half asks for any gold answer first, and half for all of them by their votes.
        any_gold = log_p.masked_fill(votes == 0, -1e9).logsumexp(1)
        total = -(any_gold + (wanted * log_p).sum(1)).mean() / 2
        penalty = SHARED_PENALTY * shared.square().sum() + OWN_PENALTY * own.square().sum()
        total = total + penalty / size
        total.backward()
        return total

    optimiser.step(loss)
    weights = ((shared + own) / scale).tolist()
    return {
        lang: {n: round(w, 4) for n, w in zip(names, row, strict=True) if (lang, n) in present}
        for lang, row in zip(langs, weights, strict=True)
    }
