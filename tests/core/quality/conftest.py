from tests.support.panel.api_fixtures import bearer, get, post

__all__ = ["bearer", "get", "post"]
