"""These tokens and private keys have the shape of real ones, and are made up as the tests run."""

import base64
import random
import string
import textwrap

_random = random.Random(4)


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(_random.choices(alphabet, k=length))


def key(label="RSA PRIVATE KEY", size=600, start=b"", headers=""):
    body = "\n".join(textwrap.wrap(base64.b64encode(start + _random.randbytes(size)).decode(), 64))
    return f"-----BEGIN {label}-----\n{headers}{body}\n-----END {label}-----\n"


TOKEN = f"ghp_{made_up(36)}"
