from tests.panel.conftest import bearer, get, post  # noqa: F401
