"""Telling secrets by their shape: well-known credentials in any text, and real secrets among the configured values.

A text is never judged by its entropy, which would stop every lock file and checksum.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote

from superagent.config.text import MASK, SHORTEST_SECRET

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

# What the name of a key or a variable says of its value. They are tried in this order.
_NAMES_A_PLACE_OR_USER = re.compile(r"(?:file|path|dir|sock|url|uri|host|user|[\W_]name|username|email|type)$")
_NAMES_A_PASSWORD = re.compile(r"pass|pwd|secret|salt|(?<![a-z])(?:pw|pin)(?![a-z])")
_NAMES_A_TOKEN = re.compile(
    r"token|key(?!ring|board|cloak)|auth(?!or(?!i))|cred|licen[cs]e|cookie|signature|(?<![a-z])(?:pat|sig)(?![a-z])"
)
_NAMES_A_SETTING = re.compile(
    r"(?:env|environment|mode|level|profile|stage|target|platform|arch|options|opts|flags|args|tags|features|version"
    r"|toolchain|log|lang|language|locale|tz|zone|region|home|root|prefix|registry|proxy|mirror|endpoint|domain"
    r"|hosts|hostname|module|settings|config|configuration|backend|project|org|owner|scope|repo|repository|branch"
    r"|image|db|database)$"
)
# A stand-in for a secret is made of these words alone. If it has more than two, one is of the first list.
_SAYS_STAND_IN = re.compile(
    r"no|not|none|null|empty|blank|unset|unused|undefined|disabled|ignored|dummy|fake|mock|placeholder|example|sample"
    r"|change|changeme|changeit|replace|replaceme|your|any|anything|whatever|insecure|redacted|x+|gitlab"
    r"|ollama|lm|lmstudio|vllm|llama|llamacpp|localai|litellm|llm|local|1{7,}"
)
_COMMON_WORD = re.compile(
    r"sk|api|key|token|secret|password|passwd|access|auth|oauth|basic|value|string|a|an|my|me|it|is|in|this|here"
    r"|goes|for|needed|required|necessary|used|set|real|use|do|does|matter|ci|cpp|studio|openai|model|server"
    r"|localhost|default|something"
    r"|dev|development|prod|production|staging|test|testing|debug|release|demo|root|admin|administrator|user|username"
    r"|guest|anonymous|postgres|postgresql|postgis|mysql|mariadb|mongo|mongodb|redis|rabbitmq|minio|minioadmin|elastic"
    r"|elasticsearch|keycloak|localstack|docker|django|db|database|abc|abc123|(?:password)?0?(?:1|12|123|1234|12345"
    r"|123456|1234567|12345678|123456789|1234567890)"
)
_SAYS_SECRET = re.compile(r"(?<![a-z])(?:token|key|secret|password)(?![a-z.])", re.IGNORECASE)
_USER_AND_PASSWORD = re.compile(r"(?:^|-u ?|--user[ =])\w[\w.@-]*:(?![\d.]+(?:$|[,-]))[^\s/]+(?!\S)")
_WORD = re.compile(r"[A-Za-z][a-z]{0,14}|[A-Z]{1,15}")
_PATH = re.compile(r"(?:~|\.{1,2}|\$\{?\w+\}?)?/[\w.].*")
_SETTING = re.compile(
    r"[a-z][a-z0-9+]*://\S+"  # an address
    r"|--?[A-Za-z].*"  # a program's options
    r"|[a-z]{2,3}_[A-Z]{2}[.@].+"  # a locale
    r"|[A-Za-z-]*\d+(?:\.\d+)+[\w.+-]*"  # a version
    r"|[\w@-]+(?:[./][\w-]+)+(?::\d+)?"  # a host, a module, a relative path or a time zone
    r"|[A-Za-z]+(?:[ _,-][A-Za-z]+)?"  # one word or two
)
# Words hardly ever have these runs of letters, and most random strings do.
_UNPRONOUNCEABLE = re.compile(
    r"q[^ul]|j[^aeious]|[^aeioubdn]j|[^aeiouny]x|v[^aeiouys]|[^aeiountyz]z|z[^aeiouylz]|[^aeiouy]{5}"
)
_USER_IN_ADDRESS = re.compile(r"://([^\s/:@]*)(?::([^\s/]*))?@")
_NAMED_VALUE = re.compile(
    r"""(?=(?<![\w.-])(--[\w-]+ +(?!-)|[\w.-]+(?:"? ?= ?|": ?|: ))(?:Bearer |Basic )?("[^"]*"|'[^']*'|[^\s&;]+))"""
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
        text = text.replace(piece.decode(), MASK)
    return text


@cache
def secret_parts(value: str, name: str) -> frozenset[str]:
    """Returns what must be hidden of a value that is kept under this name: itself, and any credential inside it.

    An ordinary value gives nothing, since masking it would alter every text that has the same word. In doubt a value
    is secret.
    """
    inside = set(_credentials_inside(value))
    parts = {value, *inside} if inside or not _is_ordinary(value, name) else set()
    return frozenset(part for part in parts if len(part) >= SHORTEST_SECRET)


def _credentials_inside(value: str) -> Iterator[str]:
    for user, password in _USER_IN_ADDRESS.findall(value):
        if not _is_ordinary(unquote(user), "user"):
            yield from (user, unquote(user))
        if not _is_stand_in(password):
            yield from (f"{user}:{password}@", password, unquote(password))
    for label, quoted in _NAMED_VALUE.findall(value):
        name, given = label.strip('":= ').lower(), quoted.strip("\"'")
        if _names_a_credential(name) and not _is_ordinary(given, name):
            yield given


def _is_ordinary(value: str, key: str) -> bool:
    name = key.rpartition(".")[2].lower()
    if _is_stand_in(value):
        return True
    if not (value.isascii() and value.isprintable() and _is_made_of_words(value)):
        return False
    if _names_a_credential(name):
        # A person may choose a word for a password, but no service issues one as a token.
        is_a_word = _WORD.fullmatch(value) and _is_pronounceable(value) and not _NAMES_A_PASSWORD.search(value.lower())
        return bool(is_a_word or _PATH.fullmatch(value)) and not _NAMES_A_PASSWORD.search(name)
    if _PATH.fullmatch(value) or "://" in value:
        return True
    if _SAYS_SECRET.search(value) or _USER_AND_PASSWORD.search(value):
        return False
    return bool(_NAMES_A_PLACE_OR_USER.search(name) or _NAMES_A_SETTING.search(name) or _SETTING.fullmatch(value))


def _names_a_credential(name: str) -> bool:
    return not _NAMES_A_PLACE_OR_USER.search(name) and bool(
        _NAMES_A_PASSWORD.search(name) or _NAMES_A_TOKEN.search(name)
    )


def _is_stand_in(value: str) -> bool:
    """Whether this is what people type where no secret is needed, such as `not-needed`, `postgres` or `${TOKEN}`."""
    words = [word for word in re.split(r"[\s_.<>\[\]-]+", value.lower()) if word]
    telling = [word for word in words if _SAYS_STAND_IN.fullmatch(word)]
    is_common = all(word in telling or _COMMON_WORD.fullmatch(word) for word in words)
    return (is_common and (len(words) <= 2 or bool(telling))) or bool(re.fullmatch(r"\$\{\w+\}", value))


def _is_made_of_words(value: str) -> bool:
    """Whether no part looks random. A part may be short, or a number, or words in camel case before a number."""
    for part in re.findall(r"[A-Za-z0-9]{6,}", re.sub(r"(?<!\S)-X[\w:+-]+", "", value)):  # Java's options are no words
        if not (found := re.fullmatch(r"([A-Za-z]+)\d{0,5}|\d{1,10}", part)):
            return False
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", found[1] or "")
        if len(part) < 3 * len(words) or not all(_is_pronounceable(word) for word in words if len(part) > 7):
            return False
    return True


def _is_pronounceable(word: str) -> bool:
    return len(word) <= 20 and not _UNPRONOUNCEABLE.search(word.lower())
