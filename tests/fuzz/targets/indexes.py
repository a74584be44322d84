"""A registry's index pages, and the addresses in them."""

from executor.environment.registries.credential_scrubber import Scrubber
from executor.environment.registries.indexes import IndexPage, is_account_page
from executor.environment.registries.named_files import NamedFiles
from executor.environment.registries.registry import Credentials, Registry

LONGEST = 65_000
SEEDS = [
    '<!DOCTYPE html><base href="/b/"><a href="../a-1.0.tar.gz#sha256=1" data-a="&lt;">«a»</a><!-- <![CDATA[',
    '{"files": [{"url": "https://user:password@files.test:8/«a»-1-py3.whl"}]}',
    '{"versions": {"1.0.0": {"dist": {"tarball": "https://[::1]/@a/b/-/b-1.0.0.tgz"}}}, "dist": {"tarball": "a"}}',
    '{"dl": "/files/{prefix}/{crate}/{version}/«{sha256-checksum}»", "auth-required": true}',
    '{"a": «[»',
    "«<a b='»",
    "<a href='&#«1»;'><![a",
]
REGISTRIES = [
    Registry(each, "https://registry.test/a", credentials=Credentials("user", "password"))
    for each in ("python", "npm", "cargo")
]
SCRUBBER = Scrubber(REGISTRIES)


def run(data):
    content = SCRUBBER.clean(data)
    for registry in REGISTRIES:
        page, named = IndexPage(registry, "b"), NamedFiles(registry)
        page.may_name_more_than(content, [])
        page.for_sandbox(content, registry.base)
        named.add(page.name, files := page.files(content, page.location))
        for file in [*files[:3], registry.base.join("/files/ab/c/" + "d" * 60 + "/1.0/download")]:
            assert file.has_safe_path in {True, False}
            IndexPage.at(file, registry)
            IndexPage.naming(file, registry)
            is_account_page(file.path, registry)
            named.has(file)
