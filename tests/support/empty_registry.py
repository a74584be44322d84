"""This points package managers at an empty registry, so that tests use neither the machine's nor a public one."""

import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MACHINES_OWN = re.compile(
    r"(?i)npm_config_.*|(PIP|UV)_(.*INDEX.*|CERT|CONFIG_FILE)|CARGO_(REGISTR|HTTP).*|GO(NOSUMDB|PRIVATE|NOPROXY)"
    r"|COREPACK_NPM_.*|NODE_EXTRA_CA_CERTS|REQUESTS_CA_BUNDLE"
)


class _HasNothing(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(404)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


def use_only_an_empty_registry(directory):
    """Every package manager of this process is pointed to one, until a test points it to its own."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _HasNothing)
    threading.Thread(target=server.serve_forever, args=[60], name="empty registry", daemon=True).start()
    url = f"http://127.0.0.1:{server.server_address[1]}"
    mirror = f"<mirror><mirrorOf>*</mirrorOf><url>{url}/maven/</url></mirror>"
    files = {
        "pip.conf": f"[global]\nindex-url = {url}/simple/\nextra-index-url =\n[install]\nextra-index-url =\n",
        "npmrc": f"registry={url}/npm/\n",
        "config.toml": f'source.crates-io.replace-with = "empty"\nsource.empty.registry = "sparse+{url}/cargo/"\n',
        "settings.xml": f"<settings><mirrors>{mirror}</mirrors></settings>",
    }
    for name, text in files.items():
        (directory / name).write_text(text)
    for name in list(filter(MACHINES_OWN.fullmatch, os.environ)):
        del os.environ[name]
    os.environ.update(
        PIP_CONFIG_FILE=str(directory / "pip.conf"),
        UV_NO_CONFIG="1",
        NETRC=str(directory / "netrc"),
        NPM_CONFIG_USERCONFIG=str(directory / "npmrc"),
        NPM_CONFIG_GLOBALCONFIG=str(directory / "global-npmrc"),
        GOENV="off",
        GOPROXY=f"{url}/go/",
        GOSUMDB="off",
        CARGO_HOME=str(directory),
        MAVEN_ARGS=f"-s {directory / 'settings.xml'} -gs {directory / 'settings.xml'}",
    )
