from contextlib import closing

import pytest

from tests.program.copies import Copies


@pytest.fixture
def copies(tmp_path):
    with closing(Copies(tmp_path)) as copies:
        yield copies
