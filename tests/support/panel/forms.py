"""These send a page's form as a browser would, by pressing a button or with some inputs changed."""

import re
from html.parser import HTMLParser


class Form(HTMLParser):
    """The page's last form that has this input."""

    def __init__(self, response, having="basis"):
        super().__init__()
        self.client, self.forms, self._open = response.client, [], None
        self._here = response.wsgi_request.get_full_path()
        self.feed(response.text)
        self.action, self.values = [form for form in self.forms if having in form[1]][-1]

    def send(self, changes=(), **options):
        """None clears a checkbox. A name that the page does not have is a mistake of the test's."""
        changes = dict(changes)
        assert changes.keys() <= self.values.keys(), sorted(self.values)
        values = {name: value for name, value in (self.values | changes).items() if value is not None}
        crlf = {name: value.replace("\n", "\r\n") for name, value in values.items() if isinstance(value, str)}
        return self.client.post(self.action, values | crlf, **options)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.forms.append((given.get("action", self._here), {}))
        if not self.forms:
            return
        values, name = self.forms[-1][1], given.get("name")
        if tag == "option" and self._open and ("selected" in given or self._open not in values):
            values[self._open] = given["value"]
        elif tag in {"select", "textarea"}:
            self._open = name
            values.update({name: ""} if tag == "textarea" else {})
        elif name and tag == "button":
            values[name] = None
        elif name and given.get("type") in {"checkbox", "radio"}:
            values.setdefault(name, []).extend([given.get("value", "on")] if "checked" in given else [])
        elif name and tag == "input":
            values[name] = given.get("value", "")

    def handle_data(self, data):
        if self._open and self.lasttag == "textarea":
            self.forms[-1][1][self._open] += data

    def handle_endtag(self, tag):
        if tag in {"select", "textarea"}:
            self._open = None


def save(client, url, changes=(), having="basis", **options):
    return Form(client.get(url), having).send(changes, **options)


def press(client, page, label):
    """Submit the form of the button with this label, and return the page that follows."""
    forms = re.findall(r'<form[^>]* action="([^"]+)"(.*?)</form>', client.get(page).text, re.DOTALL)
    [action] = [action for action, inside in forms if f">{label}</button>" in inside]
    return client.post(action, headers={"Referer": f"http://testserver{page}"}, follow=True).text
