"""Functions, unregistered classes and ready predictions, each as a `Submission`."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, TypeVar, cast, get_type_hints

from lexboard.systems.contract import Submission, Training
from lexboard.systems.errors import InputError
from lexboard.systems.instances import Candidate, Instance
from lexboard.systems.models.choice import Model

System = TypeVar("System", bound=Submission)
_SETTING_TYPES = (bool, int, float, str, Path, Model)


class Given(Submission):
    """Predictions that were made elsewhere, so that what they cost is not known."""

    languages = ("*",)
    batch_size = 4096

    rows: ClassVar[Mapping[Instance, list[Candidate]]]
    learnt_from: ClassVar[Training]

    def training(self) -> Training:
        return self.learnt_from

    def predict(self, instances: Sequence[Instance]) -> list[list[Candidate]]:
        return [self.rows.get(instance, []) for instance in instances]


class _Function(Submission):
    languages = ("*",)

    function: ClassVar[Callable[..., Any]]
    parameters: ClassVar[tuple[str, ...]]

    def predict(self, instances: Sequence[Instance]) -> list[Any]:
        settings = {name: getattr(self, name) for name in self.parameters}
        return [type(self).function(instance, **settings) for instance in instances]


def name_of(source: object) -> str:
    """The name that a system's row has, unless it is given another."""
    if isinstance(source, str | os.PathLike):
        return source if isinstance(source, str) and not is_file(source) else Path(source).stem
    if isinstance(source, type):
        name = vars(source).get("name")
        return name if isinstance(name, str) else source.__name__
    if isinstance(source, partial):
        return name_of(source.func)
    if callable(source):
        return str(getattr(source, "__name__", type(source).__name__)).strip("<>")
    record = getattr(getattr(source, "run", source), "record", None)
    return label if isinstance(label := getattr(record, "label", None), str) else "predictions"


def is_file(text: str) -> bool:
    """Unlike `Path.is_file`, this takes any text."""
    return os.path.isfile(os.path.expanduser(text))  # noqa: PTH111, PTH113


def subclass(base: type[System], name: str, /, **members: object) -> type[System]:
    """A system like `base`, with this name and these members."""
    origin = {"__module__": base.__module__, "__qualname__": base.__qualname__}
    own = {key: vars(base)[key] for key in ("__doc__", "self_contained") if key in vars(base)}
    return cast(type[System], type(base.__name__, (base,), origin | own | members | {"name": name}))


def as_system(source: object, name: str = "") -> type[Submission]:
    """A function or a class as a system that is fit to run."""
    name = name or name_of(source)
    if isinstance(source, Submission):
        raise InputError(f"Give the class {type(source).__name__} itself, without brackets.")
    if isinstance(source, type):
        check_class(source, name)
        return source if vars(source).get("name") == name else subclass(source, name)
    if callable(source):
        return _from_function(source, name)
    raise InputError(
        "A system is a function, a Submission class, a name, a stored run, a file, or a list or "
        f"DataFrame of candidates, not {type(source).__name__}."
    )


def check_class(system: type, name: str) -> None:
    if not issubclass(system, Submission):
        raise InputError(f"The system '{name}' must be a subclass of Submission.")
    if inspect.isabstract(system):
        missing = ", ".join(sorted(system.__abstractmethods__))
        raise InputError(f"The system '{name}' needs a method {missing}.")
    for member in ("languages", "trained_on"):
        if isinstance(value := getattr(system, member), str):
            raise InputError(f"In '{name}', {member} must be a tuple, such as ({value!r},).")
    if not (isinstance(system.batch_size, int) and system.batch_size > 0):
        raise InputError(f"In '{name}', batch_size must be a whole number above 0.")


def _from_function(function: Callable[..., Any], name: str) -> type[Submission]:
    """Its parameters that have a plain default become settings."""
    try:
        signature = inspect.signature(function)
        signature.bind("an instance")
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The function {name} must take one argument, an instance with .sentence and .target, "
            "and return a list of substitutes."
        ) from error
    inner = function.func if isinstance(function, partial) else function
    hints: dict[str, object] = {}
    with suppress(NameError, TypeError):
        hints = get_type_hints(inner, include_extras=True)
    taken = {*dir(_Function), *Submission.__annotations__, *_Function.__annotations__}
    settings = {
        each.name: each.default
        for each in list(signature.parameters.values())[1:]
        if isinstance(each.default, _SETTING_TYPES)
        and each.kind is not each.POSITIONAL_ONLY
        and each.name not in taken
    }
    return subclass(
        _Function,
        name,
        function=staticmethod(function),
        parameters=tuple(settings),
        __annotations__={key: hints.get(key, _kind(value)) for key, value in settings.items()},
        __module__=getattr(inner, "__module__", None) or "builtins",
        __qualname__=getattr(inner, "__qualname__", name),
        __doc__=inspect.getdoc(inner) if inspect.isroutine(inner) else None,
        **settings,
    )


def _kind(default: object) -> type:
    return next(kind for kind in _SETTING_TYPES if isinstance(default, kind))
