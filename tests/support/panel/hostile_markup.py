"""This is markup that an outsider might write, and a check for what of it took effect in a page."""

from html.parser import HTMLParser

MARKUP = (
    "\"'></title></textarea><marquee evil=1>X</marquee><script>evil()</script><a hx-post=/pause/ evil=1>{{ 7|add:7 }} "
    "![i](https://evil.test/i.png) [l](javascript:evil()) [r](/evil)"
)


class Elements(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


def harmful(page):
    return [
        (tag, attributes)
        for tag, attributes in Elements(page).found
        if tag == "marquee"
        or {"evil", "style", "hx-post"} & attributes.keys()
        or (tag in {"script", "img"} and not attributes.get("src", "").startswith(("/static/", "/tickets/")))
        or (attributes.get("href") or "").startswith(("javascript:", "/evil"))
    ]
