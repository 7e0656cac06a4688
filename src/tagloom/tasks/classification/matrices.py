"""From arrays and sparse matrices to integer rows, with one position for each sample."""

from typing import Any

import numpy as np
import scipy.sparse
from sklearn.utils.validation import validate_data

from tagloom.core.errors import TagloomError
from tagloom.core.rows import Rows, require_addressable
from tagloom.features.source import tamed


class _NotNumbersError(TagloomError, TypeError):
    pass


def checked_matrix(estimator: Any, X: Any, *, reset: bool) -> Any:
    """scikit-learn's checks, which also keep the estimator's count and names of columns."""
    try:
        return validate_data(
            estimator,
            X,
            accept_sparse="csr",
            dtype=np.float64,
            ensure_all_finite=False,
            reset=reset,
        )
    except ValueError as error:
        raise TagloomError(str(error)) from None
    except TypeError as error:  # scikit-learn's conventions ask for this type.
        raise _NotNumbersError(f"X must hold numbers: {error}") from None


def matrix_rows(matrix: Any) -> Rows:
    """Column c is attribute c + 1."""
    sparse = scipy.sparse.csr_array(matrix)
    require_addressable(sparse.nnz)
    try:
        sparse.check_format()
    except ValueError as error:
        raise TagloomError(f"X is a malformed sparse matrix: {error}") from None
    for k in np.flatnonzero(~np.isfinite(sparse.data))[:1]:
        place = f"row {sparse.indptr.searchsorted(k, 'right') - 1}, column {sparse.indices[k]}"
        raise TagloomError(f"X, {place}: NaN and infinity cannot be learnt from or classified")
    attributes = np.add(sparse.indices, 1, dtype=np.int32, casting="unsafe")
    return Rows(sparse.indptr.astype(np.uint32), attributes, tamed(sparse.data.copy()))
