from tests.cached_arithmetic import cached_arithmetic  # noqa: F401
