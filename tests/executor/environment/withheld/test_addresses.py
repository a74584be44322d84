"""Which addresses are withheld. Nothing here is contacted."""

import json

import pytest

from executor.environment.registries.fetcher import Access
from executor.environment.registries.location import Location
from executor.environment.registries.registry import Registry
from executor.environment.withheld.packages import Package
from executor.environment.withheld.releases import WithheldReleases

BASES = {"python": "py.test/simple", "npm": "npm.test", "go": "go.test/go", "cargo": "rs.test", "maven": "mvn.test/m2"}
REGISTRIES = [Registry(ecosystem, f"https://{base}") for ecosystem, base in BASES.items()]


def packages(*texts):
    return [Package.named(*each.split()) for each in texts]


WITHHELD = WithheldReleases(
    packages("python click", "python Acme.Tools", "python d3", "npm ms", "npm @acme/ui", "npm utf", "cargo config")
    + packages("cargo se", "cargo acme_rs", "go vanity.test/Lib/v2", "go app", "maven com.acme:core"),
    packages("python acme-tools 1.0", "npm @acme/ui 1.0.0", "cargo acme_rs 1.0.0", "go vanity.test/Lib v1.0.0")
    + packages("maven com.acme:core 1.0"),
    ["git@forge.test:Acme/Widgets.git", "https://user:word@forge.test:8443/go-yaml/yaml/", "/home/other/thing"],
)
ADDRESSES = {
    Access.REFUSED: """
        py.test/simple/click/ py.test/simple/CLICK py.test//simple//%63lick/ py.test/simple/%2563lick/
        py.test/simple/click/?format=json py.test/simple/click/index.html py.test/simple/a/%2e%2e/click/
        py.test/simple/click;a/ py.test/simple/click%3F/other-1.0.tar.gz py.test/simple/click%20/
        py.test/pypi/click/json py.test/pypi/Acme_Tools/2.0/json py.test/project/acme.tools/ py.test/click.json
        py.test/search?q=click py.test/get?path=a%2Fclick-9.0.tar.gz py.test/root/+f/ab/click-9.0.zip
        files.test/ab/cd/ef/click-9.0-py3-none-any.whl files.test/ab/click-9.0-py3-none-any.whl.metadata
        files.test/Acme.Tools-2.0.tar.gz files.test/acme_tools-1.0.post1.tar.gz files.test/acme-tools-2b1.zip
        files.test/click-9.0.win32.exe files.test/click_9.0.orig.tar.gz files.test/click-9.0.zip!/other-1.0.zip
        npm.test/ms npm.test/MS/ npm.test/ms/latest npm.test/ms/3.0.0 npm.test/ms?write=true npm.test/ms/@latest
        npm.test/ms/-/ms-3.0.0.tgz npm.test/other/-/ms-3.0.0.tgz npm.test/ms/-/other-3.0.0.tgz
        npm.test/-/package/ms/dist-tags npm.test/-/v1/search?text=ms npm.test/@acme%2Fui/latest
        npm.test/%40acme/ui/-/ui-2.0.0.tgz npm.test/@acme/ui/-/@acme/ui-2.0.0.tgz npm.test/download/@acme/ui/2.0.0/ab
        npm.test/@acme/ui/-/ui-1.0.0-next.tgz files.test/ui-2.0.0.tgz files.test/acme-ui-2.0.0.tgz
        cdn.test/ms@3/index.js cdn.test/npm/@acme/ui@2.0.0/index.js
        go.test/go/vanity.test/!lib/@v/list go.test/go/vanity.test/%21lib/v3/@latest
        go.test/go/vanity.test/!lib/@v/main.info go.test/go/vanity.test/!lib/sub/@v/v1.0.0.zip
        go.test/go/vanity.test/!lib/@v/v1.0.1-0.20240101000000-abcdefabcdef.zip
        go.test/go/forge.test/!acme/!widgets/@v/main.zip go.test/go/forge.test/acme/widgets.git/@latest
        go.test/go/gopkg.in/acme/widgets.v1/@latest go.test/go/gopkg.in/yaml.v3/@v/list
        rs.test/co/nf/config rs.test/2/se files.test/crates/config/config-2.0.0.crate
        files.test/api/v1/crates/Acme-RS/2.0.0/download rs.test/api/v1/crates/acme_rs/2.0.0/readme
        mvn.test/m2/com/acme/core/ mvn.test/m2/com/acme/core/maven-metadata.xml.sha1 mvn.test/m2/com/acme;a/core/
        mvn.test/m2/com/acme/core/2.0/core-2.0-sources.jar mvn.test/m2/com.acme/core/2.0/core-2.0.pom
        mvn.test/m2/com/acme/core/2.0-SNAPSHOT/maven-metadata.xml mvn.test/m2/com/acme/core/2.0/core-2.0-src.zip
        mvn.test/content?g=com.acme&a=core&v=LATEST
        forge.test/acme/widgets forge.test/Acme/Widgets.git/info/refs raw.test/acme/widgets/main/a.py
        forge.test/acme/widgets/archive/main/other-1.0.tar.gz forge.test/acme/widgets/archive/main/acme_tools-1.0.zip
        api.test/repos/acme/widgets/tarball forge.test/projects/acme%2Fwidgets/archive cdn.test/gh/acme/widgets@main/a
    """,
    Access.TRIMMED: "py.test/simple/Acme_Tools/ npm.test/@acme%2fui rs.test/ac/me/acme_rs",
    Access.PINNED: """
        files.test/ab/acme_tools-1.0-py3-none-any.whl.metadata py.test/acme-tools/Acme.Tools-1.0.0.tar.gz?sign=a
        npm.test/@acme/ui/-/ui-1.0.0.tgz npm.test/download/@acme/ui/1.0.0/ab go.test/go/vanity.test/!lib/@v/v1.0.0.zip
        files.test/crates/acme_rs/1.0.0/download files.test/acme_rs/acme_rs-1.0.0.crate
        mvn.test/m2/com/acme/core/1.0/core-1.0.jar.sha1
    """,
    Access.OPEN: """
        py.test/simple/ py.test/simple/click-plugins/ py.test/simple/pytest-click/ py.test/simple/ms/
        py.test/pypi/click-plugins/json files.test/d3/ab/click_plugins-1.0-py3-none-any.whl.metadata
        files.test/pytest-click-1.0.tar.gz files.test/click-2fa-1.0.tar.gz
        npm.test/@types%2fms npm.test/@types/ms/-/ms-3.0.0.tgz npm.test/@types/ms/latest npm.test/click npm.test/ui
        npm.test/ui/-/ui-2.0.0.tgz npm.test/@acme/ui-kit npm.test/utf-8-validate/-/utf-8-validate-5.0.0.tgz
        go.test/go/vanity.test/library/@v/list go.test/go/forge.test/acme/widgets-extra/@latest
        go.test/go/forge.test/other/click/@v/v1.0.0.zip go.test/go/forge.test/other/app/@latest
        go.test/go/sumdb/sum.test/lookup/forge.test/other/click@v1.0.0 go.test/go/forge.test/other/thing/@latest
        rs.test/config.json rs.test/se/rd/serde files.test/crates/config-derive/1.0.0/download
        mvn.test/m2/org/other/core/2.0/core-2.0.jar mvn.test/m2/com/acme/core-extra/maven-metadata.xml
        mvn.test/m2/com/acme/core/plugin/1.0/plugin-1.0.pom mvn.test/m2/com/acme/widgets/other/1.0/other-1.0.jar
        forge.test/acme/gadgets/archive/main.zip
    """,
}


def at(address):
    return Location.parse(f"https://{address}")


@pytest.mark.parametrize("access", ADDRESSES, ids=lambda each: each.name)
def test_address_is_judged_by_the_package_that_it_asks_for(access):
    found = {each: WITHHELD.access(at(each), REGISTRIES) for each in ADDRESSES[access].split()}
    assert {address: each.name for address, each in found.items() if each is not access} == {}


@pytest.mark.parametrize("base", ["widgets.test", "a.test/widgets", "a.test/acme/widgets", "a.test/my%20widgets"])
def test_registry_may_be_named_like_the_project(base):
    withheld = WithheldReleases(packages("python widgets", "npm widgets"), [], ["https://a.test/acme/widgets"])
    registries = [Registry(each, f"https://{base}/{each}") for each in BASES]
    shapes = ["python/{}/", "files/{}-1.0.tar.gz", "npm/{}", "npm/{}/latest", "go/a.test/acme/{}/@v/list"]
    for name, access in (("other", Access.OPEN), ("widgets", Access.REFUSED)):
        assert {withheld.access(at(f"{base}/{each.format(name)}"), registries) for each in shapes} == {access}
    assert withheld.access(at("a.test/acme/widgets/archive/main.zip"), registries) is Access.REFUSED


@pytest.mark.parametrize(
    ("address", "page", "kept"),
    [
        (
            "py.test/simple/acme-tools/",
            '<base href="/b/">later<a href="acme_tools-2.0.zip">later</a>'
            '<a href="acme_tools-1.0.zip#sha256=ab" data-requires-python=">=3" data-yanked="later">a</a>',
            '<base href="/b/">\n<a href="acme_tools-1.0.zip#sha256=ab" data-requires-python="&gt;=3">',
        ),
        (
            "py.test/simple/acme-tools/",
            {"files": [{"filename": "acme_tools-1.0.zip", "yanked": "later"}, {"filename": "acme_tools-2.0.zip"}]},
            '"files": [{"filename": "acme_tools-1.0.zip"}]',
        ),
        (
            "npm.test/@acme/ui",
            {"readme": "later", "versions": {"1.0.0": {"dist": 1, "deprecated": "later"}, "2.0.0": {}}},
            '"versions": {"1.0.0": {"dist": 1}}, "dist-tags": {"latest": "1.0.0"}',
        ),
        ("npm.test/@acme/ui", "<p>later</p>", '"versions": {}'),
        ("rs.test/ac/me/acme_rs", '{"vers": "1.0.0"}\n{"vers": "2.0.0"}\nlater', '{"vers": "1.0.0"}\n'),
    ],
    ids=["html", "json", "packument", "unreadable", "crate"],
)
def test_index_page_tells_only_of_what_is_pinned(address, page, kept):
    content = page if isinstance(page, str) else json.dumps(page)
    text = WITHHELD.trimmed(at(address), REGISTRIES, content.encode()).decode()
    assert kept in text
    assert "later" not in text
    assert "2.0" not in text
