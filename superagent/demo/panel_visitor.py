"""A person who presses the panel's buttons."""

from typing import Any

from superagent.demo.stack import Stack, StackError


class Visitor:
    def __init__(self, stack: Stack, name: str, password: str) -> None:
        self._stack = stack
        self.read("/sign-in/")
        self.press("/sign-in/", username=name, password=password)

    def read(self, path: str) -> str:
        return self._stack.http.get(self._stack.url + path, timeout=60).text

    def press(self, path: str, **fields: Any) -> str:
        """Send a form, and return the path that it leads to."""
        form = fields | {"csrfmiddlewaretoken": self._stack.http.cookies["csrftoken"]}
        answer = self._stack.http.post(self._stack.url + path, form, allow_redirects=False, timeout=60)
        if not answer.is_redirect:
            raise StackError(f"The panel answered {answer.status_code} at {path}.")
        return answer.headers["Location"]
