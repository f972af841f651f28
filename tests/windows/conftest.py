"""A Windows Python under Wine: `scripts/dev with-wine scripts/test tests/windows`."""

import os
from contextlib import closing

import pytest

from tests.windows.wine import MixedCopies


@pytest.fixture(autouse=True)
def _needs_wine():
    if "WINDOWS_PYTHON" not in os.environ:
        pytest.skip("needs scripts/dev with-wine")


@pytest.fixture
def copies(tmp_path):
    with closing(MixedCopies(tmp_path)) as copies:
        yield copies
