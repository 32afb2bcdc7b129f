"""Telling a model's answer from the reasoning before it."""

import re
from itertools import takewhile

_TAG = r"(?:\w+:)?(?:think|thinking|thought|reasoning|analysis|scratchpad)"
_OPENING = re.compile(
    rf"(?i)[<\[◁]{_TAG}[>\]▷]|<\|(?:begin_of|start)_{_TAG}\|>|<\|channel\|?>{_TAG}|\Aanalysis(?=\w)"
)
_CLOSING = re.compile(
    rf"(?i)[<\[◁]/{_TAG}[>\]▷]|<\|end(?:_of)?_{_TAG}\|>|<channel\|>"
    r"|<\|channel\|>final.{0,40}?<\|message\|>|assistantfinal"
)
_ANSWER = re.compile(r"(?im)<(?:final_)?answer>|^[#* ]*final (?:answer|list)\b[*: ]*")
_ANSWER_END = re.compile(r"(?i)</(?:final_)?answer>|<\|(?:return|end|im_end|eot_id)\|>")
_MUSING = re.compile(
    r"(?i)\b(the user|let me (?!know)|let'?s |(i|we) (need|should|must)|hmm+|wait,|maybe "
    r"|thinking process|okay, so)|用户|首先|嗯"
)
_LISTED = re.compile(r"[ >#*]*(\d|[-*•+] |[|\[{])")


def answer_in(text: str, is_cut_off: bool) -> str:
    """What follows the reasoning, which is nothing if the reasoning never ended."""
    *thoughts, rest = _CLOSING.split(text)
    *preamble, rest = _ANSWER.split(_OPENING.split(rest)[0])
    if is_cut_off and not (thoughts or preamble) and _reads_as_reasoning(rest):
        return ""
    return _ANSWER_END.split(rest)[0]


def _reads_as_reasoning(text: str) -> bool:
    """Some chat templates open the reasoning themselves, so that no tag shows it in the reply.

    An answer comes to its list within a sentence or two, and does not talk to itself.
    """
    lines = text.strip().split("\n")
    opening = " ".join(takewhile(lambda line: not _LISTED.match(line), lines))
    ends_in_prose = not _LISTED.match(lines[-1])
    sentences = len(re.findall(r"[^\W\d]\W?\. |。", opening + " "))
    return bool(_MUSING.search(opening)) or sentences + ends_in_prose > 1
