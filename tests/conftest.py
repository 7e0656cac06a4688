import os

# Before Numba is imported. The kernel cache keeps checked and unchecked code apart.
os.environ["NUMBA_BOUNDSCHECK"] = "1"

import pytest
from hypothesis import settings
from support import SENTENCES

from tagloom import Segmenter

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def small():
    return Segmenter().fit(SENTENCES * 3)


@pytest.fixture
def bundled():
    return Segmenter.pretrained()
