"""The SDK fetches and renews access tokens, but files them under the app's id alone.

A token would then outlive a changed secret, and follow a changed domain to another server.
"""

from contextvars import ContextVar

import sources.feishu.client.sdk  # noqa: F401

# isort: split
from lark_oapi.core import BaseRequest, RequestOption
from lark_oapi.core.cache import LocalCache
from lark_oapi.core.model import Config
from lark_oapi.core.token import TokenManager, verify

_caches: dict[tuple[str, str], LocalCache] = {}
_in_use: ContextVar[LocalCache] = ContextVar("tokens")


class _CacheInUse:
    def get(self, key: str) -> object:
        return _in_use.get().get(key)

    def set(self, key: str, value: str, expire: int) -> None:
        _in_use.get().set(key, value, expire)


TokenManager.cache = _CacheInUse()


def authorized(config: Config, request: BaseRequest) -> RequestOption:
    option = RequestOption()
    _in_use.set(_caches.setdefault((config.domain, config.app_secret), LocalCache()))
    verify(config, request, option)
    return option


def forget(config: Config) -> None:
    _caches.pop((config.domain, config.app_secret), None)
