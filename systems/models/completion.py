"""The words with which a causal model would end a line: finding the likeliest, and scoring any."""

import heapq
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import product, takewhile

import regex
import torch

from lexboard.systems.engine.execution import Execution
from lexboard.systems.errors import LexboardError
from lexboard.systems.models.choice import Model
from lexboard.systems.models.large import LargeModel
from lexboard.systems.models.tree import Ids, PlainPasses, Tree

#: What a token may hold. U+FFFD stands for some of a character's bytes.
_PIECE = regex.compile(r"[\p{L}\p{M}\u200c\u200d\ufffd'\u2019\u00b7 -]*")
#: Up to three words, each after a space, and any start of them.
_WORD = r"\p{L}[\p{L}\p{M}\u200c\u200d]*(?:['\u2019\u00b7-]\p{L}[\p{L}\p{M}\u200c\u200d]*)*"
_ANSWER = regex.compile(rf"(?: {_WORD}){{1,3}}")
#: If the line is less likely than this to end after a text, the text is only a part of an answer.
_LEAST_ENDING = math.log(0.05)
#: Paths that are less likely than this are given up.
_FLOOR = -10.0
#: Some paths lead to no word, so each step follows this many more than words are lacking.
_SPARE_PATHS = 2
_KEPT_OPENINGS = 3


@dataclass
class _Search:
    """One line's best-first search. A path is never likelier than its start, which bounds it."""

    stem: Ids
    count: int
    is_wanted: Callable[[str], bool]
    found: dict[str, float] = field(default_factory=dict)
    open: dict[Ids, float] = field(default_factory=lambda: {(): 0.0})

    def best(self) -> dict[str, float]:
        return dict(heapq.nlargest(self.count, self.found.items(), key=lambda pair: pair[1]))

    def advancing(self) -> list[Ids]:
        """The open paths that may yet be among the best."""
        best = list(self.best().values())
        bound = best[-1] if len(best) == self.count else _FLOOR
        rivals = heapq.nlargest(self.count + _SPARE_PATHS, [*best, *self.open.values()])
        return [path for path, score in self.open.items() if score > bound and score >= rivals[-1]]


class CompletingModel(LargeModel):
    """A causal model that ends lines with words."""

    def __init__(self, model: Model, execution: Execution) -> None:
        super().__init__(model, execution)
        tokenizer = self.tokenizer
        self._first = tuple(t for t in tokenizer.encode("")[:1] if t == tokenizer.bos_token_id)
        self._colon = self.ids("a:")
        texts = tokenizer.backend_tokenizer.decode_batch(
            [[token] for token in range(len(tokenizer))], skip_special_tokens=False
        )
        #: The tokens that end a line, and those that an answer may have.
        self.ends, self.pieces = (
            torch.tensor([t for t, text in enumerate(texts) if test(text)], device=self.device)
            for test in (lambda text: text.startswith("\n"), _PIECE.fullmatch)
        )
        if not len(self.ends):
            raise LexboardError(f"The model {model} has no token for the end of a line.")
        self._completers: dict[str, Completer] = {}

    def after(self, opening: str) -> "Completer":
        """The completer of lines that follow a text. The last few are kept."""
        completer = self._completers.pop(opening, None) or Completer(self, opening)
        for other in self._completers.values():
            other.passes.forget()
        self._completers = dict([*self._completers.items(), (opening, completer)][-_KEPT_OPENINGS:])
        return completer

    def ids(self, text: str, room: int = 0) -> Ids:
        """A text's tokens, which must leave room for so many more."""
        ids = (*self._first, *self.tokenizer.encode(text, add_special_tokens=False))
        if len(ids) + room > self.positions:
            raise LexboardError(
                f"The prompt takes {len(ids) + room} tokens, and {self.model} reads at most "
                f"{self.positions}. Give fewer or shorter examples, or choose another model."
            )
        return ids

    def spell(self, word: str) -> Ids:
        """A word's tokens after a colon and a space."""
        return self.ids(f"a: {word}")[len(self._colon) :]

    def text(self, path: Ids) -> str:
        """What tokens spell after a colon. At a text's start, some tokenizers drop a space."""
        text: str = self.tokenizer.backend_tokenizer.decode([*self._colon, *path])
        return text.partition(":")[2]


class Completer:
    """Completes lines that all follow one opening text, which is computed once.

    A word's score is the log-probability of a space and the word, and then of the line's end.
    """

    def __init__(self, model: CompletingModel, opening: str) -> None:
        self._model, self.opening = model, opening
        # The opening's last characters may share a token with what follows.
        pairs = zip(model.ids(f"{opening} a"), model.ids(f"{opening} 1"), strict=False)
        self._trunk = tuple(token for token, _ in takewhile(lambda two: two[0] == two[1], pairs))
        passes = Tree if Tree.suits(model.network) else PlainPasses
        self.passes = passes(model.network, self._trunk)

    def likeliest(
        self, lines: Sequence[tuple[str, Callable[[str], bool]]], count: int, steps: int
    ) -> list[dict[str, float]]:
        """For each line's start, the best words that pass its test, in order, with their scores.

        All lines advance by a token together, at most `steps` times.
        """
        searches = [_Search(self._stem(line, steps), count, test) for line, test in lines]
        for _ in range(steps + 1):
            paths = [(search, path) for search in searches for path in search.advancing()]
            rows = self.passes.following([(search.stem, path) for search, path in paths])
            for (search, path), row in zip(paths, rows, strict=True):
                self._advance(search, path, row)
        self._model.rest()
        return [search.best() for search in searches]

    def scores(
        self, lines: Sequence[tuple[str, Sequence[str]]], floor: float = -math.inf
    ) -> list[list[float]]:
        """For each line's start, the score of each of its words, or `floor` if that is higher."""
        return self._scores(lines, floor, is_end=True)

    def continuing(self, lines: Sequence[tuple[str, Sequence[str]]]) -> list[list[float]]:
        """For each line's start, the log-probability of each text, whatever may follow it."""
        return self._scores(lines, -math.inf, is_end=False)

    def _scores(
        self, lines: Sequence[tuple[str, Sequence[str]]], floor: float, is_end: bool
    ) -> list[list[float]]:
        rows = []
        for line, words in lines:
            branches = list(map(self._model.spell, words))
            stem = self._stem(line, max(map(len, branches), default=0))
            rows.append([(stem, branch) for branch in branches])
        totals = {word: 0.0 for row in rows for word in row}
        depths = range(max((len(branch) + is_end for _, branch in totals), default=0))
        # With a floor, each token's score decides whether the next is needed.
        for together in [depths] if floor == -math.inf else ([depth] for depth in depths):
            sharing: dict[tuple[Ids, Ids], list[Ids]] = {}
            for depth, ((stem, branch), total) in product(together, totals.items()):
                if depth < len(branch) + is_end and total > floor:
                    sharing.setdefault((stem, branch[:depth]), []).append(branch)
            for (stem, start), row in zip(sharing, self.passes.following([*sharing]), strict=True):
                for branch in sharing[stem, start]:
                    is_whole = branch == start
                    step = self._ending(row) if is_whole else float(row[branch[len(start)]])
                    totals[stem, branch] += step
        return [[max(totals[word], floor) for word in row] for row in rows]

    def _advance(self, search: _Search, path: Ids, row: torch.Tensor) -> None:
        score, text = search.open.pop(path), self._model.text(path)
        if _ANSWER.fullmatch(text) and (ending := self._ending(row)) > _LEAST_ENDING:
            word = text[1:]
            # Other tokens may spell the word too. It is scored by those that the tokenizer gives.
            if self._model.spell(word) == path and search.is_wanted(word):
                search.found[word] = score + ending
        best = row[self._model.pieces].topk(3 * search.count)
        for token, step in zip(
            self._model.pieces[best.indices].tolist(), best.values.tolist(), strict=True
        ):
            if score + step > _FLOOR:
                start = self._model.text((*path, token)).rstrip("\ufffd")
                if _ANSWER.fullmatch(start, partial=True):
                    search.open[*path, token] = score + step

    def _ending(self, row: torch.Tensor) -> float:
        return float(row[self._model.ends].logsumexp(0))

    def _stem(self, line: str, room: int) -> Ids:
        return self._model.ids(self.opening + line, room)[len(self._trunk) :]
