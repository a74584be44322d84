from tests.executor.environment.registry_fixtures import enter, serve

__all__ = ["enter", "serve"]
