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

# These are matched against each whole word of a key's or a variable's name.
_PASSWORD_WORD = re.compile(r"\w*(?:password|passwd|passphrase|pwd)s?|(?!bypass|compass)\w*pass|pw|pin")
_CREDENTIAL_WORD = re.compile(
    rf"{_PASSWORD_WORD.pattern}|(?!monkey|hotkey)\w*(?:secret|token|key|credential)s?|o?auth|authorization|bearer"
    r"|creds?|salt|pepper|licen[cs]e|cookie|signature|sig|pat|jwt|psk|hmac"
)
_USER_WORD = re.compile(r"user|username|login|account|email")
_SETTING_WORD = re.compile(
    r"env|environment|mode|level|profile|stage|target|platform|arch|options|opts|flags|args|tags|features|version"
    r"|toolchain|cc|cxx|lang|language|locale|zone|region|home|root|prefix|registry|proxy|mirror|endpoint|domain|hosts?"
    r"|hostname|module|settings|backend|provider|engine|driver|method|scheme|strategy|algorithm|format|type|store|source"
    r"|project|org|owner|scopes?|repo|repository|branch|image|name|file|path|dir|sock|url|uri|ttl|timeout|limit"
)

# What people type where no secret is needed: one of these, or a phrase with a telling word and only joining words.
_STAND_IN = re.compile(
    r"password|password123|passwd|pass|secret|token|api-?key|x-oauth-basic|gitlab-ci-token|x-access-token|token-abc123"
    r"|(?:sk-)?(?:test|local)(?:-api)?(?:-key|-model|-llm|-server|-dev)?|lm-studio|llama-cpp|something|default"
    r"|dev|development|prod|production|staging|testing|demo|root|admin|user|username|guest|anonymous|localhost"
    r"|postgres|postgresql|postgis|mysql|mariadb|mongo|mongodb|redis|rabbitmq|minio|minioadmin|elastic|keycloak"
    r"|localstack|docker|database|\$\{\w+\}"
)
_TELLING_WORD = re.compile(
    r"no|not|none|null|empty|blank|unset|unused|undefined|unspecified|disabled|ignored|irrelevant|unnecessary|optional"
    r"|unimportant|arbitrary|notneeded|notrequired|dummy|dummykey|fake|mock|placeholder|example|sample|change|changeme"
    r"|changeit|replace|replaceme|your|any|anything|whatever|only|redacted|x{3,}|ollama|lmstudio|vllm|llamacpp|localai"
)
_JOINING_WORD = re.compile(
    r"sk|api|key|token|secret|password|access|auth|value|string|a|me|it|is|in|this|here|goes|for|needed|required"
    r"|necessary|applicable|used|set|real|use|do|does|matter|local|model|openai|test|testing|dev|development|production"
)

_SAYS_SECRET = re.compile(r"(?<![a-z])(?:token|key|secret|password|bearer)(?![a-z.])", re.IGNORECASE)
_CHOSEN_PASSWORD = re.compile(  # a word with a number, unless that is a well-known program's version
    r"(?<![A-Za-z])(?!postgres|python|ubuntu|debian|django|mysql|sqlite|alpine|aarch|manylinux|oauth)"
    r"(?:[A-Za-z]{5,}\d+|[A-Z][a-z]+[\W_]?\d{3,})(?![\d.])"
)
_PASSPHRASE = re.compile(r"[A-Za-z]+(?:[-_ ][A-Za-z]+){2,}(?:[-_ ]\d+)?")
_PATH = re.compile(r"(?:~|\.{1,2}|\$\{?\w+\}?)?/[\w.].*")
# Words hardly ever have these runs of letters, and most random strings do.
_UNPRONOUNCEABLE = re.compile(
    r"q[^ul]|j[^aeious]|[^aeioubdn]j|[^aeiouny]x|v[^aeiouys]|[^aeiountyz]z|z[^aeiouylz]|[^aeiouy]{6}"
)

# Each of these finds a user and a password.
_LOGINS_IN_ADDRESSES = [
    re.compile(r"://([^\s/:@]*)(?::([^\s/]*|(?!\d{2,5}/(?:\S*/)?@)(?:(?!://)\S)*))?@"),
    re.compile(r"(?<![^\s=])(?!jdbc:)([\w.-]+):((?:(?!//)\S)+)@(?!sha256:)"),  # with no scheme, as Go's drivers take it
    re.compile(r"jdbc:oracle:\w+:(\w+)/(\S+)@"),
    re.compile(r"(?<![^\s=])(\w+)/(\S+)@(?=//|[\w.-]+:\d+[/:])"),  # as Oracle's own programs take it
]
_LOGIN = r"(\w[\w.@-]*):(?!//|\d{1,5}(?:$|[\s,/]))([^\s'\"]+)"  # what follows a host's colon is a port
_USER_OPTION = r"(?<!\S)(?:-[uU] ?|--(?:proxy-)?user(?:name)?[ =])['\"]?"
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

    An ordinary value gives nothing, since masking it would alter every text that has the same word. Under a
    credential's name only a known stand-in is ordinary. Under another name a value is, unless it looks like a secret.
    """
    inside = set(_credentials_inside(value, name))
    parts = {value, *inside} if inside or _is_secret(value, name) else set()
    return frozenset(part for part in parts if len(part) >= SHORTEST_SECRET)


def _credentials_inside(value: str, name: str) -> Iterator[str]:
    for shape in _LOGINS_IN_ADDRESSES:
        for user, password in shape.findall(value):
            if _is_secret(unquote(user), "user"):
                yield from (user, unquote(user))
            if not _is_stand_in(password):
                yield from (f"{user}:{password}@", password, unquote(password))
    yield from (each for each in _passwords_without_address(value, name) if not _is_stand_in(each))
    for label, quoted in _NAMED_VALUE.findall(value):
        inner, given = label.strip('":= '), quoted.strip("\"'")
        may_be_one = _has(_CREDENTIAL_WORD, _words(inner)) or f"?{label}" in value or f"&{label}" in value
        if may_be_one and _is_secret(given, inner):
            yield given


def _passwords_without_address(value: str, name: str) -> Iterator[str]:
    yield from (password for _, password in re.findall(_USER_OPTION + _LOGIN, value))
    last = _words(name)[-1]
    if (_USER_WORD.fullmatch(last) or last in {"proxy", "auth"}) and (login := re.fullmatch(_LOGIN, value)):
        yield login[2]
    # Without a user beside it, `-pthread` and `-p 8080` are other options.
    has_user = re.search(_USER_OPTION, value) or "mysql" in _words(name)
    option = r"(?<!\S)-p ?(?![\d:]{1,5}(?!\S))(\S+)" if has_user else r"(?<!\S)-p(?![a-z-]+(?:=|\s|$)|[\d:]+\b)(\S+)"
    yield from (password.strip("\"'") for password in re.findall(option, value))


def _is_secret(value: str, name: str) -> bool:
    if _is_stand_in(value):
        return False
    if _looks_random(value):
        return True
    words, is_a_place = _words(name), bool(_PATH.fullmatch(value)) or "://" in value
    is_a_user, is_a_setting = bool(_USER_WORD.fullmatch(words[-1])), bool(_SETTING_WORD.fullmatch(words[-1]))
    has_a_chosen_password = not is_a_place and bool(_CHOSEN_PASSWORD.search(value))
    if _has(_CREDENTIAL_WORD, words):
        if _has(_PASSWORD_WORD, words):  # its last word may say only whose password it is, or where it is used
            return not (is_a_setting and is_a_place)
        is_a_count = words[0] in {"max", "min", "num"} and value.isdecimal()
        is_a_key_file = bool(_PATH.fullmatch(value)) and value.count("/") > 1
        return has_a_chosen_password or not (is_a_setting or is_a_user or is_a_count or is_a_key_file)
    if is_a_place or is_a_setting:
        return False
    is_chosen = has_a_chosen_password or bool(_PASSPHRASE.fullmatch(value))
    return bool(_SAYS_SECRET.search(value)) or (is_chosen and not is_a_user)


def _words(name: str) -> list[str]:
    """Returns the words of a dotted key's last part, of which there is at least one."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name.rpartition(".")[2])] or [""]


def _has(kind: re.Pattern[str], words: list[str]) -> bool:
    return any(map(kind.fullmatch, words))


def _is_stand_in(value: str) -> bool:
    words = [word for word in re.split(r"[\s_.<>\[\]-]+", value.lower()) if word]
    if not words or _STAND_IN.fullmatch(value.lower()) or _STAND_IN.fullmatch("-".join(words)):
        return True
    return _has(_TELLING_WORD, words) and all(_TELLING_WORD.fullmatch(w) or _JOINING_WORD.fullmatch(w) for w in words)


def _looks_random(value: str) -> bool:
    if not (value.isascii() and value.isprintable()) or ("://" not in value and re.search(r"\w[!#$%^&?]", value)):
        return True
    without_java_options = re.sub(r"(?<!\S)-X[\w:+-]+", "", value)
    return not all(map(_is_plain, re.findall(r"[A-Za-z0-9]+", without_java_options)))


def _is_plain(part: str) -> bool:
    """Whether a run of letters and digits is a short name like `i18n`, a number, or words before a number."""
    if len(part) < 6:
        has_both_cases = part not in {part.lower(), part.upper(), part.title()}
        runs = len(re.findall(r"\d+|\D+", part))
        return runs < (2 if has_both_cases else 4)
    if not (found := re.fullmatch(r"([A-Za-z]+)\d{0,5}|\d{1,10}", part)):
        return False
    words = _words(found[1] or "")
    is_pronounceable = all(len(word) <= 20 and not _UNPRONOUNCEABLE.search(word) for word in words)
    return len(part) >= 3 * len(words) and (len(part) <= 7 or is_pronounceable)
