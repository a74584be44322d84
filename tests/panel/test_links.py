"""Every link in the panel and the admin leads to a page, and to an element of it where it names one."""

import re
from collections import Counter, deque
from html.parser import HTMLParser
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

import pytest

from tests.support.configurations import CHAT_SOURCE
from tests.support.panel import assessments, sample
from tests.support.world import configure

MOST_OF_A_KIND = 4  # pages whose addresses differ only in their numbers


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.links, self.ids = [], set()
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        values = dict(attributes)
        self.ids.add(values.get("id"))
        self.links += [values[name] for name in ("href", "src", "hx-get") if values.get(name) and tag != "use"]


def crawl(client, *starts):
    """Returns the addresses that were opened, and the links that are broken."""
    waiting, seen, kinds, pages, broken = deque(("", each) for each in starts), set(starts), Counter(), {}, []
    while waiting:
        origin, link = waiting.popleft()
        address, anchor = urldefrag(link)
        if address not in pages:
            reply = client.get(address, follow=True)
            is_page = reply.status_code == 200 and reply["Content-Type"].startswith("text/html")
            landed = reply.redirect_chain[-1][0] if reply.redirect_chain else address
            pages[address] = Page(reply.text if is_page else ""), urlsplit(landed).fragment
            if reply.streaming:
                b"".join(reply.streaming_content)  # which closes its file
            if reply.status_code not in {200, 204}:  # a refresh with nothing new gets 204
                broken.append(f"{origin} -> {link}: {reply.status_code}")
            for found in {
                urljoin(landed, each) for each in pages[address][0].links if not urlsplit(each).netloc
            } - seen:
                kind = re.sub(r"\d+", "0", found)
                seen.add(found)
                kinds[kind] += 1
                if kinds[kind] <= MOST_OF_A_KIND:
                    waiting.append((address, found))
        page, redirected_to = pages[address]
        if (wanted := unquote(anchor or redirected_to)) and wanted not in page.ids:
            broken.append(f"{origin} -> {link}: no element {wanted}")
    return set(pages), broken


@pytest.mark.slow
def test_links_of_a_busy_installation_resolve(admin_client, redis_server):
    sample.fill()
    assessments.fill()
    configure(CHAT_SOURCE)
    opened, broken = crawl(admin_client, "/", "/search/?q=%23211", "/search/?q=%23999", "/search/?q=other/place%231")
    assert broken == [], "\n".join(broken)
    assert {"/admin/policy/", "/admin/sources/chat/", "/sources/widgets/", "/tickets/value/"} <= opened


def test_links_of_an_empty_installation_resolve(admin_client, redis_server):
    opened, broken = crawl(admin_client, "/")
    assert broken == [], "\n".join(broken)
    assert {"/admin/first-run/", "/connect/github/"} <= opened
