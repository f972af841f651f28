import pytest
from hypothesis import HealthCheck, settings

from tests.cached_arithmetic import cached_arithmetic  # noqa: F401

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_corner(monkeypatch, tmp_path):
    """No test reaches past loopback, or into a real player's games."""
    monkeypatch.setenv("P2PGOLF_INTERFACE", "127.0.0.1")
    monkeypatch.setenv("P2PGOLF_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("P2PGOLF_PASSWORD", raising=False)
