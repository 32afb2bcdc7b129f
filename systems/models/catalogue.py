"""The models of the built-in systems."""

from lexboard.systems.models.choice import PerLanguage

BERT_BASE = PerLanguage(
    "google-bert/bert-base-uncased",
    others={
        "es": "dccuchile/bert-base-spanish-wwm-uncased",
        "pt": "neuralmind/bert-base-portuguese-cased",
    },
    multilingual="FacebookAI/xlm-roberta-base",
)
GPT2 = PerLanguage(
    "openai-community/gpt2",
    others={"es": "mrm8488/spanish-gpt2", "pt": "pierreguillou/gpt2-small-portuguese"},
    multilingual="HuggingFaceTB/SmolLM2-135M-Instruct",
)
