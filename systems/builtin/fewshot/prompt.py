"""The text that draws a simpler word from a causal model: a few examples, then the instance."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lexboard.systems.builtin.fewshot.wording import wording
from lexboard.systems.engine.files import read_text
from lexboard.systems.errors import InputError
from lexboard.systems.instances import Instance
from lexboard.systems.languages import language

SHIPPED = Path(__file__).parent / "data/examples"
MAX_EXAMPLES = 50
#: Words on each side of the target.
CONTEXT = 7


@dataclass(frozen=True)
class Prompt:
    """Examples in one language, each an instance and its answer."""

    lang: str
    examples: tuple[tuple[Instance, str], ...]

    @classmethod
    def read(cls, lang: str, source: Path = SHIPPED) -> Self:
        """From a file of examples, or from a folder that has one per language, such as `fr.tsv`."""
        file = _file_for(lang, source) if source.is_dir() else source
        rows = [(n, row) for n, row in enumerate(read_text(file).split("\n"), 1) if row.strip()]
        if not 0 < len(rows) <= MAX_EXAMPLES:
            raise InputError(
                f"{file} has {len(rows)} examples. Give from 1 to {MAX_EXAMPLES}: sixteen do well."
            )
        examples = []
        for number, row in rows:
            try:
                examples.append(_example(row, lang))
            except InputError as error:
                raise InputError(f"{file}, line {number}: {error}") from error
        return cls(lang, tuple(examples))

    @property
    def opening(self) -> str:
        """All that comes before an instance's `question`."""
        words = wording(self.lang)
        answered = (f"{question(instance)} {answer}" for instance, answer in self.examples)
        return f"\n\n{words.sentence}:".join([words.instruction, *answered, ""])

    @property
    def reverse_opening(self) -> str:
        """The examples the other way round and without sentences, up to where a word goes."""
        name = language(self.lang).name
        instruction = (
            f"Replace each simple {name} word with a harder {name} synonym, in the same "
            "grammatical form."
        )
        pairs = (f" {answer}: {hard_word(instance)}" for instance, answer in self.examples)
        return "\n-".join([instruction, *pairs, ""])


def question(instance: Instance) -> str:
    """An instance as the prompt shows it, up to where the answer goes."""
    words, sentence = wording(instance.lang), " ".join(instance.around(CONTEXT).sentence.split())
    return f" {sentence}\n{words.target}: {hard_word(instance)}\n{words.answer}:"


def hard_word(instance: Instance) -> str:
    """The target without a capital that it owes to its place, which the answers would copy."""
    return " ".join(language(instance.lang).cased(instance.target, instance).split())


def _file_for(lang: str, folder: Path) -> Path:
    files = {file.stem: file for file in sorted(folder.glob("*.tsv"))}
    if file := files.get(lang) or files.get(lang.partition("-")[0]):
        return file
    name = language(lang).name
    raise InputError(
        f"There are no examples in {name} ({lang}), only for: {', '.join(files) or 'none'}. With "
        f"examples in another language, the model would answer in that one. Write 8 to 16 in "
        f"{name}, each a line with a sentence, its hard word and a simpler word between tabs, and "
        "add --set examples=FILE."
    )


def _example(row: str, lang: str) -> tuple[Instance, str]:
    """Of several answers, as in a gold file, the commonest is taken."""
    cells = [cell.strip() for cell in row.split("\t") if cell.strip()]
    answers = Counter(answer for answer in cells[2:] if answer != cells[1])
    if not answers:
        raise InputError("An example is a sentence, its hard word and a simpler word between tabs.")
    return Instance.locate(cells[0], cells[1], lang), answers.most_common(1)[0][0]
