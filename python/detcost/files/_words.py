"""What words in headers and label columns mean. All that the reader knows of toolkits is here."""

import re
from functools import lru_cache

# Each label word and its class. Synonyms share a class, so that a third class stands out.
TELLING_LABELS = {
    **dict.fromkeys(["target", "tgt", "tar", "genuine", "client", "mated"], "target"),
    **dict.fromkeys(
        ["nontarget", "nontgt", "nontar", "non", "imp", "impostor", "imposter", "nonmated"],
        "nontarget",
    ),
    **dict.fromkeys(["bonafide", "real", "live"], "bonafide"),
    **dict.fromkeys(["spoof", "fake", "attack"], "spoof"),
}
# These answer any question, so a column of them may as well hold decisions or a condition.
LABELS = {
    **TELLING_LABELS,
    **dict.fromkeys(["1", "true", "yes", "same", "match", "positive", "pos"], "target"),
    **dict.fromkeys(
        ["0", "false", "no", "different", "diff", "nonmatch", "mismatch", "negative", "neg"],
        "nontarget",
    ),
    "-1": "minus one",
}
TARGET_CLASSES = frozenset({"target", "bonafide"})
# A letter is a label only in a column that holds nothing but its pair.
LETTER_PAIRS = ({"y": "target", "n": "nontarget"}, {"t": "target", "f": "nontarget"})

MISSING = frozenset({"", "-", "--", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none"})

LABEL_NAMES = frozenset(
    {"label", "labels", "target", "targettype", "key", "truth", "groundtruth", "gt", "y"}
    | {"class", "genuine", "same", "issame", "istarget", "mated"}
)
# What a system decided, or a condition such as language_match: a yes or no, but not the truth.
NOT_LABEL_NAME = re.compile(r"(^|[\W_])(pred|predicted|prediction|dec)($|[\W_])|\w{3}_match$", re.I)
SCORE_NAMES = frozenset(
    {"score", "scores", "llr", "llrs", "lr", "loglr", "logit", "similarity", "sim", "cosine"}
    | {"cos", "distance", "dist", "euclidean", "prob", "probability", "posterior", "plda"}
)
SUBJECT_NAMES = frozenset({"subject", "speaker", "spk", "identity", "person"})
ID_NAMES = frozenset(
    {"id", "enrol", "enroll", "enrolment", "enrollment", "test", "model", "modelid", "segment"}
    | {"segmentid", "imageid", "file", "filename", "path", "utt", "utterance", "trial", "probe"}
    | {"reference", "template"}
)
HEADER_NAMES = frozenset({"side", "name", "decision", "type", "condition", "gender"}).union(
    LABEL_NAMES - {"y"}, SCORE_NAMES, SUBJECT_NAMES, ID_NAMES
)

PROSE = frozenset({"of", "the", "for", "on", "and", "with", "by", "from", "as", "in"})

NUMBER = re.compile(r"[-+\u2212]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf(inity)?)", re.I | re.A)
_WHOLE_NUMBER = re.compile(r"([-+\u2212]?)(\d)(?:[.,]0*)?(?:e[-+]?0+)?", re.A)


def is_number(field: str) -> bool:
    return len(field) < 400 and NUMBER.fullmatch(field) is not None


def is_missing(field: str) -> bool:
    return field.lower() in MISSING


@lru_cache(maxsize=4096)
def label_word(field: str) -> str:
    """One spelling for a label: ``Non-Target`` is ``nontarget``, and ``+1.0`` is ``1``."""
    word = field.strip().casefold()
    if number := _WHOLE_NUMBER.fullmatch(word):
        sign, digit = number.groups()
        return digit if sign in "+" or digit == "0" else f"-{digit}"
    return re.sub(r"(?<=[^\W\d])[-_ ](?=[^\W\d])", "", word)


def name_words(name: str) -> set[str]:
    """The words of a column's name: ``cm-score``, ``cmScore2`` and ``CM SCORE`` hold ``score``."""
    parts = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return {*parts, "".join(parts)}


def plain_name(name: str) -> str:
    """A column's name without letter case or word separators."""
    return re.sub(r"[-_\s]", "", name.casefold())
