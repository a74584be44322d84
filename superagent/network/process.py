"""What each process does first, so that libraries which read the environment need no code of ours at each call."""

import os

from superagent.network import proxies, trust


def adopt_settings() -> None:
    """Check the network's variables, and rewrite them in one spelling. Raises ImproperlyConfigured."""
    by_scheme, exemptions = proxies.by_scheme(), proxies.exemptions()
    has_private_trust = trust.has_private_authority()
    for name in (*proxies.VARIABLES, "no_proxy"):
        for spelling in (name, name.upper()):
            os.environ.pop(spelling, None)
    variables = {f"{scheme}_proxy": proxy.url for scheme, proxy in by_scheme.items()}
    variables |= {"no_proxy": ",".join(map(str, exemptions))} if exemptions else {}
    os.environ.update(variables | {name.upper(): value for name, value in variables.items()})
    # Left to themselves, requests and botocore have a bundle of their own, without what the system's admin added.
    file = trust.as_file(trust.bundle()) if has_private_trust else str(trust.system_bundle())
    # botocore falls back on requests' variable, and its own would overrule the `ca_bundle` of AWS's settings.
    names = [name for name in trust.CLIENTS_VARIABLES if name != "AWS_CA_BUNDLE" or name in os.environ]
    os.environ.update(dict.fromkeys(names, file))
    if by_scheme or has_private_trust:
        from superagent.network import requests_library  # most commands would not import requests

        requests_library.align()
