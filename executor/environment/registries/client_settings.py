"""The variables and files that lead a sandbox's package managers to the registries. None holds a credential."""

import json
from collections.abc import Sequence
from pathlib import Path
from xml.sax.saxutils import escape

import tomli_w

from executor.environment.registries import certificate_authority
from executor.environment.registries.managers.cargo import DEFAULT_SOURCE, SPARSE
from executor.environment.registries.registry import Registry, Role
from executor.sandbox.downloader import ClientSettings
from executor.sandbox.proxy import LOOPBACK
from executor.setup_plan import Ecosystem
from superagent.config.host_syntax import Endpoint

DIRECTORY = Path("/etc/downloads")
OWN_CERTIFICATE, BUNDLE, JAVA_BUNDLE = (DIRECTORY / name for name in ("proxy.pem", "bundle.pem", "bundle.p12"))
MAVEN_SETTINGS = DIRECTORY / "settings.xml"
CA_FILES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO")
# An audit is an upload, and the other features only nag.
QUIET_NPM = {"npm_config_audit": "false", "npm_config_fund": "false", "npm_config_update_notifier": "false"}
QUIET = QUIET_NPM | {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "COREPACK_ENABLE_DOWNLOAD_PROMPT": "0"}


def variables_without_proxy(registries: Sequence[Registry]) -> dict[str, str]:
    """Returns the variables that name the registries. A default is left out, so that a project's settings count."""
    variables = {name: value for registry in registries for name, value in registry.variables}
    variables |= _python(registries) | _npm(registries)
    if (proxies := _select(registries, "go", "main", "extra")) and not (proxies[0].is_default and len(proxies) == 1):
        variables["GOPROXY"] = ",".join(each.url for each in proxies)
    for each in _select(registries, "cargo", "named"):
        variables[f"CARGO_REGISTRIES_{each.name.upper().replace('-', '_')}_INDEX"] = f"{SPARSE}{each.base}"
    return variables


def settings_behind(proxy: Endpoint, registries: Sequence[Registry]) -> ClientSettings:
    bundle = certificate_authority.bundle()
    variables = QUIET | dict.fromkeys(CA_FILES, str(BUNDLE)) | {"NODE_EXTRA_CA_CERTS": str(OWN_CERTIFICATE)}
    texts = _yarn(proxy, registries) | _cargo(registries) | _maven(proxy, registries)
    files = {OWN_CERTIFICATE: certificate_authority.own_certificate(), BUNDLE: bundle}
    files[JAVA_BUNDLE] = certificate_authority.for_java(bundle)
    files |= {path: text.encode() for path, text in texts.items()}
    return ClientSettings(variables | variables_without_proxy(registries), files)


def settings_without_proxy(registries: Sequence[Registry]) -> ClientSettings:
    """Returns settings for a sandbox without downloads. Cargo and Maven need the mirror's name to find their cache."""
    texts = _cargo(registries) | _maven(None, registries)
    return ClientSettings(variables_without_proxy(registries), {path: text.encode() for path, text in texts.items()})


def _select(registries: Sequence[Registry], ecosystem: Ecosystem, *roles: Role) -> list[Registry]:
    return [each for each in registries if each.ecosystem == ecosystem and each.role in roles]


def _python(registries: Sequence[Registry]) -> dict[str, str]:
    variables = {}
    for main in _select(registries, "python", "main")[:1]:
        # uv writes the address into its lock file as it is given, and takes one with another ending for another index.
        variables = {} if main.is_default else dict.fromkeys(("PIP_INDEX_URL", "UV_DEFAULT_INDEX"), main.url)
    if extra := " ".join(each.url for each in _select(registries, "python", "extra")):
        variables |= dict.fromkeys(("PIP_EXTRA_INDEX_URL", "UV_INDEX"), extra)
    origins = [each.base.origin for each in _select(registries, "python", "main", "extra")]
    if plain := " ".join(each.authority for each in origins if each.scheme == "http"):
        variables["PIP_TRUSTED_HOST"] = plain  # without it, pip ignores such an index
    return variables


def _npm(registries: Sequence[Registry]) -> dict[str, str]:
    variables = {f"npm_config_{each.name}:registry": each.url for each in _select(registries, "npm", "named")}
    for main in _select(registries, "npm", "main")[:1]:
        variables["COREPACK_NPM_REGISTRY"] = main.url.rstrip("/")
        if not main.is_default:
            variables |= dict.fromkeys(("npm_config_registry", "pnpm_config_registry"), main.url)
    return variables


def _yarn(proxy: Endpoint, registries: Sequence[Registry]) -> dict[Path, str]:
    """Returns Yarn's settings, in directories above every project. They name even npm's default, as Yarn's differs."""
    mains, scopes = _select(registries, "npm", "main")[:1], _select(registries, "npm", "named")
    modern = {
        "httpProxy": f"http://{proxy}",
        "httpsProxy": f"http://{proxy}",
        "enableTelemetry": False,
        "unsafeHttpWhitelist": [*LOOPBACK, *(each.base.origin.endpoint.host for each in (*mains, *scopes))],
        "npmScopes": {each.name[1:]: {"npmRegistryServer": each.url.rstrip("/")} for each in scopes},
        **({"npmRegistryServer": mains[0].url.rstrip("/")} if mains else {}),
    }
    classic = ["disable-self-update-check true", *(f"registry {json.dumps(each.url)}" for each in mains)]
    lines = [f"{key}: {json.dumps(value)}" for key, value in modern.items()]
    return {Path("/.yarnrc.yml"): "\n".join([*lines, ""]), Path("/home/.yarnrc"): "\n".join([*classic, ""])}


def _cargo(registries: Sequence[Registry]) -> dict[Path, str]:
    """Returns Cargo's settings. A mirror replaces the default source, so that Cargo.lock still names the default."""
    mirrors = [each for each in _select(registries, "cargo", "main") if not each.is_default]
    if not mirrors:
        return {}
    sources = {DEFAULT_SOURCE: {"replace-with": "executor"}, "executor": {"registry": f"{SPARSE}{mirrors[0].base}"}}
    return {Path("/.cargo/config.toml"): tomli_w.dumps({"source": sources})}


def _maven(proxy: Endpoint | None, registries: Sequence[Registry]) -> dict[Path, str]:
    """Returns Maven's settings. Only Maven and its wrapper read /etc/mavenrc, so no other Java program is affected."""
    proxies, options = "", []
    if proxy:
        options.append(f"-Djavax.net.ssl.trustStore={JAVA_BUNDLE}")
        for scheme in ("https", "http"):
            options.append(f"-D{scheme}.proxyHost={proxy.host} -D{scheme}.proxyPort={proxy.port}")
            proxies += (
                f"<proxy><id>{scheme}</id><protocol>{scheme}</protocol><host>{proxy.host}</host>"
                f"<port>{proxy.port}</port><nonProxyHosts>{'|'.join(LOOPBACK)}</nonProxyHosts></proxy>"
            )
    mirrors = "".join(
        f"<mirror><id>mirror-{number}</id><mirrorOf>{escape(each.name or 'central')}</mirrorOf>"
        f"<url>{escape(each.url)}</url></mirror>"
        for number, each in enumerate(_select(registries, "maven", "main", "named"))
        if not each.is_default
    )
    script = (
        f'MAVEN_OPTS="{" ".join(options)} ${{MAVEN_OPTS:-}}"\n'
        f'case " $* " in *" -gs "* | *" --global-settings"*) ;; *) set -- -gs {MAVEN_SETTINGS} "$@" ;; esac\n'
    )
    settings = f"<settings><proxies>{proxies}</proxies><mirrors>{mirrors}</mirrors></settings>\n"
    return {Path("/etc/mavenrc"): script, MAVEN_SETTINGS: settings}
