import shutil
import subprocess
from functools import cache

import pytest

from tests.lan.lab import Lab


@cache
def can_build_a_lan():
    if not all(map(shutil.which, ("unshare", "nsenter", "ip", "ss", "nft"))):
        return False
    trial = ["unshare", "--net", "ip", "link", "add", "name", "lan", "type", "bridge"]
    return subprocess.run(trial, capture_output=True).returncode == 0


@pytest.fixture
def lab(tmp_path):
    if not can_build_a_lan():
        pytest.skip("needs root on Linux, with iproute2 and nftables")
    lab = Lab(tmp_path)
    try:
        lab.build()
        yield lab
    finally:
        lab.close()
