"""Making the record of a system's run."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lexboard.benchmark.datasets import Gold
from lexboard.benchmark.results.marks import marked
from lexboard.benchmark.results.record import Record
from lexboard.benchmark.results.variant import Variant
from lexboard.systems import Execution, Model
from lexboard.systems.engine.fingerprints import digest, nested
from lexboard.systems.engine.members import Member
from lexboard.systems.engine.plugins import plugin_file
from lexboard.systems.engine.predictor import SystemOutput
from lexboard.systems.engine.setup import Setup
from lexboard.systems.publishing import HIDDEN, hint_of, is_hidden, shown
from lexboard.systems.registry import is_registered

_LONGEST_ASSIGNMENT = 80


def describe_run(setup: Setup, execution: Execution, gold: Gold, output: SystemOutput) -> Record:
    system, bill = setup.system, output.bill
    settings = {name: _shown(setup, name, value) for name, value in setup.settings.items()}
    numerics, variant = _numerics(setup, execution), _variant(setup, execution)
    signed = {
        "data": f"{gold.name}@{gold.digest}",
        "code": setup.code.digest[:12] if setup.code.is_known else "unknown",
        **settings,
        **{path: content[:12] for path, content in setup.resources.items()},
        **numerics,
        "id": setup.inputs[:12],
    }
    parts = [system.name, *(f"{key}:{value}" for key, value in signed.items())]
    record = Record(
        system=system.name,
        signature="|".join([*parts, f"predictions:{output.digest[:12]}"]),
        kind="reimplementation" if system.reimplementation else "own",
        description=system.description(),
        credit=system.paper.citation if system.paper else "",
        link=system.paper.url if system.paper else "",
        deviations=list(system.deviations),
        left_out=setup.left_out,
        variant=variant,
        settings=settings,
        revisions={name: model.revision for name, model in setup.models.items()},
        execution=numerics,
        command=shlex.join(_command(setup, gold, variant)) if is_registered(system) else "",
        stage_seconds=dict(bill.seconds),
        processor_seconds=bill.processor_seconds,
        loading_seconds=output.loading_seconds,
        counts={name: round(total) for name, total in bill.counts.items()},
        hardware=bill.machines,
    )
    members = sorted(output.members, key=lambda member: member.name)
    trainings = [setup.training, *(member.training for member in members)]
    return marked(_with_members(record, members), trainings, gold)


def _with_members(record: Record, members: list[Member]) -> Record:
    left_out = [step for member in members for step in member.left_out]
    record = replace(record, left_out=list(dict.fromkeys([*record.left_out, *left_out])))
    if any(member.has_stand_in for member in members):
        record = record.varied(stand_in=True)
    if not all(member.is_timed for member in members):
        record = replace(record, stage_seconds={}, processor_seconds=None, hardware="")
    return record


def _shown(setup: Setup, name: str, value: object) -> str:
    return shown(name, value, hint_of(setup.system, name))


def _precision(setup: Setup, execution: Execution) -> str:
    """A system without a model asks nothing of torch, so it has only what the user named."""
    if not setup.models:
        return "" if execution.precision in ("auto", "float32") else execution.precision
    return execution.precision_of(name in setup.system.large_models for name in setup.models)


def _numerics(setup: Setup, execution: Execution) -> dict[str, str]:
    numerics = {
        "backend": execution.backend if setup.models else "",
        "precision": _precision(setup, execution),
        "device": execution.device_type if setup.models else "",
        "fast": "yes" if execution.fast else "no",
    }
    return {name: value for name, value in numerics.items() if value}


def _variant(setup: Setup, execution: Execution) -> Variant:
    usual = replace(execution, precision="auto")
    is_usual = _precision(setup, execution) == _precision(setup, usual)
    return Variant(
        fast=execution.fast,
        stand_in=any(model.stand_in for model in setup.models.values()),
        minicons=execution.backend == "minicons",
        precision="" if is_usual else execution.precision,
        changes=tuple((name, _in_label(setup, name)) for name in sorted(setup.changes)),
    )


def _in_label(setup: Setup, name: str) -> str:
    """A changed setting in a row's name. A digest tells apart what is not shown in full."""
    model = setup.models.get(name)
    value = model if model and model.is_local else setup.changes[name]
    text = _shown(setup, name, value)
    if is_hidden(text):
        return text
    if len(name + text) >= _LONGEST_ASSIGNMENT:
        return f"{text[: max(_LONGEST_ASSIGNMENT // 2 - len(name), 10)]}…@{digest(value)[:6]}"
    if any(isinstance(p, Path) or (isinstance(p, Model) and p.is_local) for p in nested(value)):
        return f"{text.partition('@')[0]}@{digest(value)[:6]}"
    return text


def _command(setup: Setup, gold: Gold, variant: Variant) -> Iterator[str]:
    yield from ("lexboard", "run", setup.system.name)
    if plugin := plugin_file(setup.system):
        yield from ("--plugin", plugin.name)
    yield from ("--dataset", "FILE" if gold.is_own else gold.dataset, "--lang", gold.lang)
    if gold.split:
        yield from ("--split", gold.split)
    if gold.sampled_from:
        yield from ("--limit", str(len(gold.examples)))
    yield from variant.options
    for name, value in sorted(setup.changes.items()):
        text = _shown(setup, name, value)
        yield from ("--set", f"{name}={HIDDEN.upper() if is_hidden(text) else text}")
