"""Credentials that can be told by their shape alone. A guess from entropy would stop every lock file and checksum."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

LONGEST = 16 * 1024

# Each kind's prefixes, and the random rest.
TOKENS = [
    ("a GitHub token", "gh[pousr]_", r"[A-Za-z0-9]{36,255}"),
    ("a GitHub token", "github_pat_", r"\w{82}"),
    ("a GitLab token", "glpat-", r"[\w.-]{20,255}"),
    ("an AWS access key", "AKIA", r"[A-Z2-7]{16}"),
    ("a Google API key", "AIza", r"[\w-]{35}"),
    ("a Slack token", "xox[abpr]-", r"\d{8,14}-[A-Za-z0-9-]{20,255}"),
    ("a Stripe key", "[sr]k_live_", r"[A-Za-z0-9]{24,255}"),
    ("a model provider's key", "sk-", r"(?:ant|proj|svcacct|admin|or)-[\w-]{40,255}|[A-Za-z0-9]{32,64}"),
    ("a package registry's token", "npm_", r"[A-Za-z0-9]{36}"),
    ("a package registry's token", "pypi-AgE", r"[\w-]{60,1000}"),
    ("a Hugging Face token", "hf_", r"[A-Za-z]{34}"),
]
_TOKENS = [(kind, re.compile(rf"{prefix}({rest})(?![A-Za-z0-9])".encode())) for kind, prefix, rest in TOKENS]
_PLACEHOLDER = re.compile(rb"example|dummy|placeholder|redacted|1234567|abcdefg|(.)\1{6}", re.IGNORECASE)
# Key material must follow the header, since code that reads or writes keys has the header alone.
_PRIVATE_KEY = re.compile(
    rb"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    rb"((?:(?!-----).){0,300}?[A-Za-z0-9+/]{60}(?:(?!-----).){0,15000})",
    re.DOTALL,
)


@dataclass(frozen=True)
class Credential:
    kind: str
    pieces: tuple[bytes, ...]  # what identifies it, however it is wrapped or quoted


def find(data: bytes) -> Iterator[Credential]:
    for key in _PRIVATE_KEY.finditer(data):
        yield Credential("a private key", tuple(re.findall(rb"[A-Za-z0-9+/]{16,}", re.sub(rb"\\[rn]", b" ", key[1]))))
    for kind, shape in _TOKENS:
        for token in shape.finditer(data):
            # This test is not in the pattern, which is searched many times faster when it starts with its prefix.
            is_inside_a_word = data[max(token.start() - 1, 0) : token.start()].isalnum()
            if not is_inside_a_word and not _PLACEHOLDER.search(token[1]):
                yield Credential(kind, (token[0],))


def masked(text: str) -> str:
    """Redact credentials in text to be posted or logged. What a worker reads is not masked: it may edit test keys."""
    for piece in [piece for found in find(text.encode()) for piece in found.pieces]:
        text = text.replace(piece.decode(), "[redacted]")
    return text
