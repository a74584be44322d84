"""Django's settings. Only what is needed to reach the database comes from the environment; the rest is stored."""

import hashlib
import os

from superagent import environment

os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")
os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")

STATE_DIRECTORY = environment.state_directory()
WORK_DIRECTORY = STATE_DIRECTORY / "work"
SECRET_KEY = environment.secret_key(STATE_DIRECTORY)
DATABASES = {"default": environment.database(STATE_DIRECTORY)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

_shared_redis = environment.shared_redis_url()
PRIVATE_REDIS_SOCKET = None if _shared_redis else environment.private_redis_socket(STATE_DIRECTORY)
REDIS_URL = _shared_redis or f"unix://{PRIVATE_REDIS_SOCKET}"
# Two installations that share a Redis must not take each other's messages and locks.
REDIS_PREFIX = f"superagent:{hashlib.sha256(b'redis prefix ' + SECRET_KEY.encode()).hexdigest()[:8]}:"

# The ports, as dotted paths: each is imported when first used, so that a process loads only what its role needs.
SOURCE_KINDS = {
    "github": "sources.github.kind.GitHubKind",
}
ASSESSOR = "executor.assessor.ModelAssessor"
PUSHER = "executor.git.push.GitPusher"

# Each kind of stored work: its queue, and the function that does it.
WORK_KINDS = {
    "eval": ("evals", "superagent.core.evals.run.evaluate_thread"),
    "turn": ("turns", "executor.turn.take_turn"),
    "send": ("short", "superagent.core.sending.send_next"),
    "connect": ("short", "superagent.core.connecting.connect_source"),
}

INSTALLED_APPS = [
    "panel",
    "superagent.config",
    "superagent.work",
    "policy",
    "superagent.core.threads",
    "superagent.core.effects",
    "superagent.core.tickets",
    "superagent.core.evals",
    "executor",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "drf_spectacular",
    "knox",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "panel.middleware.BodyLimitMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "panel.middleware.SignInMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

ROOT_URLCONF = "superagent.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]
STATIC_URL = "/static/"
# Static files are served from the installed packages, so there is nothing to collect.
WHITENOISE_USE_FINDERS = True
TIME_ZONE = "UTC"

_public = environment.public_address()
PUBLIC_URL = _public.geturl() if _public else None
ALLOWED_HOSTS = [_public.hostname, "localhost", "127.0.0.1", "[::1]"] if _public else ["*"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
if _public and _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True

LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "overview"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["panel.api.authentication.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "panel.api.pagination.NewestFirst",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
}
REST_KNOX = {"AUTH_HEADER_PREFIX": "Bearer", "TOKEN_TTL": None}
SPECTACULAR_SETTINGS = {"TITLE": "Superagent", "VERSION": "1", "SERVE_INCLUDE_SCHEMA": False}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {name: {"level": "INFO"} for name in ("superagent", "sources", "executor")},
}
