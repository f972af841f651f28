from tests.session.conftest import cheap  # noqa: F401
