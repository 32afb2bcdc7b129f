"""The steps that systems are composed of: generators, filters, inflection, scorers and ranking."""

from lexboard.systems.models.catalogue import BERT_BASE, GPT2, SENTENCE_ENCODER
from lexboard.systems.parts.composition import Composition
from lexboard.systems.parts.filters import Common, Keep, OtherLemma, OtherStem, Top
from lexboard.systems.parts.inflection import Inflect
from lexboard.systems.parts.related import GraphNeighbours, VerbClass
from lexboard.systems.parts.reranking import (
    PLL,
    CosSim,
    Frequency,
    InPPDB,
    LMProb,
    Order,
    Rerank,
    Scorer,
    Similarity,
    WindowFit,
)
from lexboard.systems.parts.senses import Synonyms
from lexboard.systems.parts.sources import Fused, MaskedWords, PairedWords, Paraphrases
from lexboard.systems.parts.steps import Generator, Pipeline, Step

__all__ = [
    "BERT_BASE",
    "GPT2",
    "PLL",
    "SENTENCE_ENCODER",
    "Common",
    "Composition",
    "CosSim",
    "Frequency",
    "Fused",
    "Generator",
    "GraphNeighbours",
    "InPPDB",
    "Inflect",
    "Keep",
    "LMProb",
    "MaskedWords",
    "Order",
    "OtherLemma",
    "OtherStem",
    "PairedWords",
    "Paraphrases",
    "Pipeline",
    "Rerank",
    "Scorer",
    "Similarity",
    "Step",
    "Synonyms",
    "Top",
    "VerbClass",
    "WindowFit",
]
