from tests.support.environment.registry_fixtures import enter, serve

__all__ = ["enter", "serve"]
