"""The models of the built-in systems. A language's record names its own, by their roles."""

from lexboard.systems.models.choice import Model, PerLanguage

BERT_BASE = PerLanguage(
    "google-bert/bert-base-uncased", multilingual="FacebookAI/xlm-roberta-base", role="masked"
)
GPT2 = PerLanguage(
    "openai-community/gpt2", multilingual="HuggingFaceTB/SmolLM2-135M-Instruct", role="causal"
)
DISTILBERT = Model("distilbert/distilbert-base-uncased")
SENTENCE_ENCODER = PerLanguage(
    "sentence-transformers/all-MiniLM-L6-v2",
    multilingual="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    role="encoder",
)
STRONGEST_MASKED = PerLanguage(
    "answerdotai/ModernBERT-large", multilingual="FacebookAI/xlm-roberta-large"
)
STRONGEST_ENCODER = PerLanguage(
    "sentence-transformers/all-mpnet-base-v2",
    multilingual="sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
)
