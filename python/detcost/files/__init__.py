"""Read key and score files as toolkits and people write them. Needs the ``cli`` extra."""

from ._embeddings import read_embeddings
from ._errors import FileError
from ._reading import read_classes, read_trials
from ._rewriting import Scores, read_scores
from ._shards import Shards
from ._trials import Trials

__all__ = [
    "FileError",
    "Scores",
    "Shards",
    "Trials",
    "read_classes",
    "read_embeddings",
    "read_scores",
    "read_trials",
]
