"""A person at the engine's machine, who reaches the installation only through its published port."""

from urllib.parse import urlsplit

import requests

NAME, PASSWORD = "ada", "correct horse battery staple"


def _session():
    http = requests.Session()
    http.trust_env = False
    return http


class Person:
    def __init__(self):
        self._http, self._url = _session(), ""

    def use(self, address):
        self._url = f"http://{address}"

    def create_account(self, link):
        """Returns the path at which the person ends up."""
        path = urlsplit(link).path
        return self.press(path, {"username": NAME, "password1": PASSWORD, "password2": PASSWORD})

    def sign_in(self):
        self._http = _session()
        return self.press("/sign-in/", {"username": NAME, "password": PASSWORD})

    def status_of(self, path):
        return self._http.get(self._url + path, allow_redirects=False, timeout=300).status_code

    def press(self, path, fields):
        self._http.get(self._url + path, timeout=300)
        form = fields | {"csrfmiddlewaretoken": self._http.cookies["csrftoken"]}
        answer = self._http.post(self._url + path, form, timeout=300)
        answer.raise_for_status()
        return urlsplit(answer.url).path

    def rows(self, resource, token):
        headers = {"Authorization": f"Bearer {token}"}
        answer = _session().get(f"{self._url}/api/v1/{resource}/?limit=200", headers=headers, timeout=300)
        answer.raise_for_status()
        return answer.json()["results"]

    def preview(self, ticket):
        """Returns the preview's first page, or None while it starts. Like a browser, it resolves *.localhost itself."""
        page = self._http.get(f"{self._url}/tickets/{ticket}/preview/", timeout=300)
        if not (entrance := page.headers.get("Refresh", "").partition("url=")[2]):
            return None
        address = urlsplit(entrance)
        entered = self._get_as(address.netloc, f"{address.path}?{address.query}")
        return self._get_as(address.netloc, entered.headers["Location"], entered.cookies.get_dict()).text

    def _get_as(self, host, target, cookies=None):
        options = {"headers": {"Host": host}, "cookies": cookies, "allow_redirects": False, "timeout": 300}
        return _session().get(self._url + target, **options)
