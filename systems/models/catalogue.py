"""The models of the built-in systems."""

from lexboard.systems.models.choice import Model, PerLanguage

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
DISTILBERT = Model("distilbert/distilbert-base-uncased")
SENTENCE_ENCODER = PerLanguage(
    "sentence-transformers/all-MiniLM-L6-v2",
    multilingual="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)
STRONGEST_MASKED = PerLanguage(
    "answerdotai/ModernBERT-large", multilingual="FacebookAI/xlm-roberta-large"
)
STRONGEST_ENCODER = PerLanguage(
    "sentence-transformers/all-mpnet-base-v2",
    multilingual="sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
)
