"""What NumPy does not say of a dtype. Importing this also teaches it the name `bfloat16`."""

from __future__ import annotations

import ml_dtypes
import numpy as np

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
#: No tolerance can be tighter than a few steps of a float with 11 significant bits, or with 8.
_LEAST_TOLERANCES = {np.dtype("float16"): 4e-3, BFLOAT16: 3.2e-2}


def is_float(dtype: np.dtype) -> bool:
    return dtype.kind == "f" or dtype == BFLOAT16


def tolerance_in(dtype: np.dtype, tolerance: float) -> float:
    """What is exact stays so."""
    return tolerance and max(tolerance, _LEAST_TOLERANCES.get(dtype, 0))


def stored_as(values: np.ndarray, dtype: np.dtype, cuts_bfloat16: bool) -> np.ndarray:
    """What becomes of these numbers in an array of that dtype. NumPy rounds a bfloat16, and a library may cut it."""
    if dtype == BFLOAT16 and cuts_bfloat16:
        return (np.array(values, np.float32).view(np.uint32) & np.uint32(0xFFFF0000)).view(np.float32)
    if is_float(dtype):
        return values
    return (values if dtype.kind == "b" else values.astype(np.int64)).astype(dtype)
