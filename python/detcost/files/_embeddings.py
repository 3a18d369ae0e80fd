"""Embeddings, and who is in each."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _words as words
from ._binary import load_array
from ._columns import columns_of
from ._errors import FileError, counted
from ._options import ColumnName, Options
from ._source import NPY, FilePath, Source


def read_embeddings(
    embeddings_file: FilePath,
    identities_file: FilePath,
    *,
    identity_column: ColumnName | None = None,
    **options: Any,
) -> tuple[NDArray[Any], NDArray[np.object_]]:
    """Read the arguments of `detcost.evaluate_pairs`.

    Parameters
    ----------
    embeddings_file : path
        A ``.npy`` matrix with a row for each embedding.
    identities_file : path
        A table in any format that `read_trials` takes, with the same rows in the same order.
    identity_column : str or int, optional
        By default the only column, the one named like ``speaker`` or ``label``, or the only one
        in which values repeat, as in Kaldi's ``utt2spk``.
    **options
        From `read_trials`: `separator`, `header` and `progress`.

    Returns
    -------
    embeddings : ndarray of shape (n, dimension)
    identities : ndarray of str, of shape (n,)
    """
    source = Source(embeddings_file)
    embeddings = load_array(source) if source.start.startswith(NPY) else None
    if embeddings is None or embeddings.ndim != 2 or embeddings.dtype.kind not in "fiu":
        raise FileError(
            f"{source.name} is not a .npy matrix of numbers with a row for each embedding"
        )

    table = Options(**options).open(identities_file, needs_labels=True)
    table.keep_as_text(range(table.width))
    columns = columns_of(table, table.read())
    if (n_rows := len(columns[0].values)) != len(embeddings):
        raise FileError(
            f"{table.name} has {counted(n_rows, 'row')} and {source.name} has "
            f"{len(embeddings):,}; they must agree row by row (see --header and --no-header)"
        )
    if identity_column is not None:
        columns = [columns[table.find(identity_column)]]
    if len(columns) > 1:
        columns = [column for column in columns if column.kind != "empty"]
        named = [c for c in columns if c.name_words & (words.SUBJECT_NAMES | words.LABEL_NAMES)]
        columns = named or [column for column in columns if column.values.n_unique() < n_rows]
    if len(columns) != 1:
        raise FileError(f"{table.name}: name the column of identities with --identity-column")
    identities = columns[0].text()
    if len(blanks := identities.is_in(["", "NaN"]).arg_true()):
        raise FileError(
            f"{table.name}: {counted(len(blanks), 'row')} with no identity, "
            f"first on {table.fetch(blanks[0])[0]}"
        )
    return embeddings, identities.to_numpy()
