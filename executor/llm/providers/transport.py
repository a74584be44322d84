"""The way of a model's requests: through the company's proxy, unless the host is exempt."""

from contextlib import AsyncExitStack
from typing import Any

import httpx2
from socksio import SOCKSError

from superagent.network import proxies, trust
from superagent.network.proxies import SOCKS, CompanyProxy
from superagent.network_failures import explain, explain_status


class Transport(httpx2.AsyncBaseTransport):
    """Raises a ConnectError with a Cause if the proxy or a certificate is in the way. `options` are httpx2's."""

    def __init__(self, **options: Any) -> None:
        self._options = options
        self._ways: dict[CompanyProxy | None, httpx2.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url = str(request.url)
        try:
            response = await self._send(request, proxies.proxy_for_url(url))
        except SOCKSError as error:  # httpx2 lets this out when the proxy is of another kind
            raise httpx2.ConnectError(explain(httpx2.ProxyError(str(error)), url) or "") from error
        except httpx2.TransportError as error:
            if cause := explain(error, url):
                raise httpx2.ConnectError(cause) from error
            raise
        if cause := explain_status(response.status_code, url):
            await response.aclose()
            raise httpx2.ConnectError(cause)
        return response

    async def aclose(self) -> None:
        while self._ways:
            await self._ways.popitem()[1].aclose()

    async def _send(self, request: httpx2.Request, proxy: CompanyProxy | None) -> httpx2.Response:
        async with AsyncExitStack() as opened:

            async def note(event: str, details: dict[str, Any]) -> None:
                if event == "socks.connect_tcp.complete":  # httpx2 leaves this open when a SOCKS proxy refuses
                    opened.push_async_callback(details["return_value"].aclose)

            if proxy and proxy.scheme == SOCKS:
                request.extensions["trace"] = note
            response = await self._through(proxy).handle_async_request(request)
            opened.pop_all()
        return response

    def _through(self, proxy: CompanyProxy | None) -> httpx2.AsyncHTTPTransport:
        if proxy not in self._ways:
            secured = trust.context() if proxy and proxy.scheme == "https" else None
            way = httpx2.Proxy(proxy.url, ssl_context=secured) if proxy else None
            self._ways[proxy] = httpx2.AsyncHTTPTransport(verify=trust.context(), proxy=way, **self._options)
        return self._ways[proxy]
