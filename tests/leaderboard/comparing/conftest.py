import pytest

from lexboard.benchmark import load_gold


@pytest.fixture
def right_on(write):
    """Writes a prediction file that is right on the first so many instances of each sample."""

    def write_file(name, **counts):
        rows = (
            f"{example.sentence}\t{example.target}\t{example.answers[0] if at < count else 'x'}\n"
            for lang, count in counts.items()
            for at, example in enumerate(load_gold("sample", lang).examples)
        )
        return write(name, "".join(rows))

    return write_file
