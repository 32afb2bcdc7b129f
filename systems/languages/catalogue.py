"""Each language's record: written here, added by a plug-in, or made from what libraries have."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from lexboard.systems.errors import InputError, unknown
from lexboard.systems.languages.codes import language_name
from lexboard.systems.languages.record import Language
from lexboard.systems.languages.wordlists import simplemma_codes, wordfreq_codes
from lexboard.systems.lexicons import thesaurus
from lexboard.systems.lexicons.ppdb import PPDB
from lexboard.systems.lexicons.wordnet import WORDNET

_BUILT_IN = {
    "en": Language(
        "en",
        "English",
        frequencies="en",
        lemmas="en",
        stemmer="english",
        inflection="english",
        paraphrases=PPDB,
        wordnet=WORDNET,
    ),
    "es": Language(
        "es",
        "Spanish",
        frequencies="es",
        lemmas="es",
        stemmer="spanish",
        inflection="romance",
        thesauri=(thesaurus.SPANISH,),
        models={
            "masked": "dccuchile/bert-base-spanish-wwm-uncased",
            "causal": "mrm8488/spanish-gpt2",
        },
    ),
    "pt": Language(
        "pt",
        "Portuguese",
        frequencies="pt",
        lemmas="pt",
        stemmer="portuguese",
        inflection="romance",
        thesauri=(thesaurus.EUROPEAN_PORTUGUESE, thesaurus.BRAZILIAN_PORTUGUESE),
        models={
            "masked": "neuralmind/bert-base-portuguese-cased",
            "causal": "pierreguillou/gpt2-small-portuguese",
        },
    ),
}
#: ISO 15924 codes of the scripts that put no spaces between words.
_UNSPACED = {"Hans", "Hant", "Hani", "Jpan", "Thai", "Laoo", "Khmr", "Mymr", "Tibt", "Lana", "Yiii"}
_CAPITALISE_NOUNS = {"de", "lb", "gsw", "nds", "bar"}
_DOTLESS_I = {"tr", "az", "crh"}
#: The names under which the libraries keep some languages.
_OTHER_CODES = {
    "fil": ("tl",),
    "tl": ("fil",),
    "no": ("nb",),
    "hr": ("sh", "hbs"),
    "bs": ("sh", "hbs"),
    "sr": ("hbs",),
}
_MODEL_ROLES = ("masked", "causal", "encoder")

_registered: dict[str, Language] = {}


def language(code: str) -> Language:
    """The record of any language. A variety such as `pt-BR` has its language's resources."""
    if record := _registered.get(code) or _BUILT_IN.get(code):
        return record
    parent = code.partition("-")[0]
    return _from_libraries(code) if parent == code else replace(language(parent), code=code)


def register_language(code: str, **fields: object) -> Language:
    """Add a language, or change some fields of its record. `Language` lists the fields."""
    from pydantic import TypeAdapter, ValidationError

    for name in fields.keys() - Language.__dataclass_fields__.keys():
        raise unknown("field of a language", name, Language.__dataclass_fields__)
    try:
        record = TypeAdapter(Language).validate_python(vars(language(code)) | fields)
    except ValidationError as error:
        first = error.errors()[0]
        field = first["loc"][0]
        raise InputError(
            f"The language '{code}' cannot take this {field}: {first['msg']}."
        ) from None
    _check(record)
    _registered[code] = record
    return record


def _check(record: Language) -> None:
    choices = [
        ("wordfreq list", record.frequencies, wordfreq_codes()),
        ("simplemma dictionary", record.lemmas, simplemma_codes()),
        ("Snowball stemmer", record.stemmer, _stemmers()),
        *(("role of a model", role, _MODEL_ROLES) for role in record.models),
    ]
    for kind, choice, known in choices:
        if isinstance(choice, str) and choice not in known:
            hint = " Give a file as a pathlib.Path." * ("." in choice or "/" in choice)
            raise InputError(f"{unknown(kind, choice, known)}{hint}")
    code = record.code.partition("-")[0]
    if (record.wordnet or record.inflection == "english") and code != "en":
        raise InputError(f"WordNet and English inflection use an English tagger: not for '{code}'.")
    if record.inflection == "romance" and code not in ("es", "pt"):
        raise InputError(f"Romance inflection knows only es and pt. Use 'endings' for '{code}'.")
    for value in (*vars(record).values(), *record.thesauri):
        if isinstance(value, Path) and not value.exists():
            raise InputError(f"The language '{record.code}' names {value}, which does not exist.")


@cache
def _from_libraries(code: str) -> Language:
    import langcodes

    if not langcodes.tag_is_valid(code):
        return Language(code, code)
    name = language_name(code)
    codes = (code, *_OTHER_CODES.get(code, ()))
    lemmas = next((each for each in codes if each in simplemma_codes()), None)
    return Language(
        code,
        code if name.startswith("Unknown") else name,
        spaced=langcodes.get(code).maximize().script not in _UNSPACED,
        capitalises_nouns=code in _CAPITALISE_NOUNS,
        dotless_i=code in _DOTLESS_I,
        frequencies=next((each for each in codes if each in wordfreq_codes()), None),
        lemmas=lemmas,
        stemmer=next(
            (each for each in _stemmers() if each == name.lower().removesuffix(" bokmål")), None
        ),
        inflection="endings" if lemmas else None,
    )


def _stemmers() -> list[str]:
    import snowballstemmer

    return list(snowballstemmer.algorithms())
