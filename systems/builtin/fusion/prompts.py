"""Texts whose gap draws a synonym of the target from a masked model."""

from lexboard.systems.instances import Instance

_GAP = "{gap}"
_EVERYWHERE = {"plain": "{left}{gap}{right}"}
PROMPTS = {
    "en": {
        **_EVERYWHERE,
        "restated": "{left}{target}{right} In simpler words: {left}{gap}{right}",
        "defined": '{left}{target}{right} Here, the word "{target}" means {gap}.',
        "or": "{left}{target} or {gap}{right}",
    },
    "es": {
        **_EVERYWHERE,
        "restated": "{left}{target}{right} En otras palabras: {left}{gap}{right}",
        "or": "{left}{target} o {gap}{right}",
        "defined": '{left}{target}{right} Aquí, "{target}" significa {gap}.',
    },
    "pt": {
        **_EVERYWHERE,
        "restated": "{left}{target}{right} Em outras palavras: {left}{gap}{right}",
        "or": "{left}{target} ou {gap}{right}",
        "defined": '{left}{target}{right} Aqui, "{target}" significa {gap}.',
    },
}


def prompted(instance: Instance, template: str) -> Instance:
    """The prompt as an instance, with the target standing in the gap."""
    parts = {
        "left": instance.sentence[: instance.start],
        "target": instance.target,
        "right": instance.sentence[instance.end :],
    }
    before, after = (half.format(**parts) for half in template.split(_GAP))
    end = len(before) + len(instance.target)
    return Instance(
        before + instance.target + after, instance.target, len(before), end, instance.lang
    )
