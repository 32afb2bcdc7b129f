"""Systems as parts of other systems: as a generator, and in an ensemble."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from lexboard.systems.adapters import Given, name_of, subclass
from lexboard.systems.contract import Submission
from lexboard.systems.engine.members import Member, Members
from lexboard.systems.engine.plugins import enter_folder_of
from lexboard.systems.engine.predictor import Predictor
from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.errors import InputError
from lexboard.systems.instances import Candidate, Instance

#: Cormack et al. (2009) chose this constant.
_USUAL_K = 60
#: Of some runs only the words that are scored were kept, so no member gives more.
_DEPTH = 10


@dataclass(frozen=True, eq=False)
class CandidatesOf:
    """A generator: the candidates of another system or run, in its order.

    A system that uses it is charged that system's time, and carries its marks.
    """

    source: object

    def __call__(self, runtime: Runtime, instances: Sequence[Instance]) -> list[list[Candidate]]:
        if not (members := runtime.members):
            raise InputError("CandidatesOf works only inside a system's predict().")
        if not instances:
            return []
        with runtime.off_the_clock():
            predictor = self._predictor(members, instances[0].lang, runtime)
            output = predictor.predict(instances)
            rows = [[candidate for candidate in row if candidate.offered] for row in output.rows]
            members.used |= {_member(predictor), *output.members}
            enter_folder_of(members.owner)
        runtime.charge(output.bill)
        return rows

    def _predictor(self, members: Members, lang: str, runtime: Runtime) -> Predictor:
        key = self.source if isinstance(self.source, str) else id(self.source)
        if key not in members.predictors:
            if not (system := members.find(self.source)).supports(lang):
                raise InputError(f"{system.name} cannot run in '{lang}': {system.refusal(lang)}.")
            predictor = Predictor(system, lang, {}, runtime, members.find)
            members.predictors[key] = self.source, predictor
        return members.predictors[key][1]


def _member(predictor: Predictor) -> Member:
    setup = predictor.setup
    return Member(
        setup.system.name,
        setup.training,
        tuple(setup.left_out),
        has_stand_in=any(model.stand_in for model in setup.models.values()),
        is_timed=not issubclass(setup.system, Given),
    )


class Ensemble(Submission):
    """The first ten candidates of each of several systems, fused by reciprocal rank."""

    languages = ("*",)

    #: By a name for each.
    members: ClassVar[dict[str, object]]
    k: ClassVar[float]

    def predict(self, instances: Sequence[Instance]) -> list[list[Candidate]]:
        from lexboard.systems.parts.ranking import by_reciprocal_rank

        ranked = {
            name: list(map(_scored, CandidatesOf(source)(self.runtime, instances), instances))
            for name, source in self.members.items()
        }
        return [
            by_reciprocal_rank({name: rows[at] for name, rows in ranked.items()}, self.k)
            for at in range(len(instances))
        ]


def _scored(row: list[Candidate], instance: Instance) -> list[str]:
    words = (candidate.word for candidate in row if candidate.word not in ("", instance.target))
    return list(dict.fromkeys(words))[:_DEPTH]


def fuse(*systems: object, name: str | None = None, k: float = _USUAL_K) -> type[Ensemble]:
    """A system in which a word earns 1 / (k + its place) from each of these that offers it.

    Each is anything that can be run. Names and files are looked up when the ensemble runs.
    """
    if len(systems) < 2:
        raise InputError('fuse needs two or more systems, as in fuse("ppdb", "tuner").')
    if not (isinstance(k, int | float) and 0 <= k < math.inf):
        raise InputError(f"k must be a number from 0 up, not {k!r}.")
    members = dict(zip(numbered([name_of(each) for each in systems]), systems, strict=True))
    name = name or " + ".join(members) + f" (k={k:g})" * (k != _USUAL_K)
    description = f"{', '.join(members)}, fused by reciprocal rank."
    return subclass(Ensemble, name, members=members, k=k, __doc__=description)


def numbered(names: Sequence[str]) -> list[str]:
    """The names, with each repeat as `name-2`, `name-3` and so on."""
    counts: Counter[str] = Counter()
    distinct: list[str] = []
    for name in names:
        unique = name
        while unique in distinct or (unique != name and unique in names):
            counts[name] += 1
            unique = f"{name}-{counts[name] + 1}"
        distinct.append(unique)
    return distinct
