"""Conversions for kernels, typed loosely because Numba's integers are not Python's.

Numba tests a signed index for wraparound on every access, so hot loops index with `unsigned`.
Mixing it with a signed integer gives a signed one in arithmetic, but a float in one variable.
"""

from typing import Any

import numpy as np

signed: Any = np.int64
unsigned: Any = np.uint64
single: Any = np.float32
