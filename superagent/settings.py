"""Django's settings. Only what is needed to reach the database comes from the environment; the rest is stored."""

import hashlib
import os
from pathlib import Path

from superagent import machine_settings
from superagent.sign_in_lockout import *  # noqa: F403

os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")
os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")

STATE_DIRECTORY = machine_settings.state_directory()
WORK_DIRECTORY = STATE_DIRECTORY / "work"
SECRET_KEY = machine_settings.secret_key(STATE_DIRECTORY)
DATABASES = {"default": machine_settings.database(STATE_DIRECTORY)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

_shared_redis = machine_settings.shared_redis_url()
PRIVATE_REDIS_SOCKET = None if _shared_redis else machine_settings.private_redis_socket(STATE_DIRECTORY)
REDIS_URL = _shared_redis or f"unix://{PRIVATE_REDIS_SOCKET}"
# Two installations that share a Redis must not take each other's messages and locks.
REDIS_PREFIX = f"superagent:{hashlib.sha256(b'redis prefix ' + SECRET_KEY.encode()).hexdigest()[:8]}:"

# The ports, as dotted paths: each is imported when first used, so that a process loads only what its role needs.
SOURCE_KINDS = {
    "github": "sources.github.kind.GitHubKind",
    "feishu": "sources.feishu.kind.FeishuKind",
    "operator": "sources.operator.kind.OperatorKind",
}
ASSESSOR = "executor.evals.assessor.ModelAssessor"
OPERATORS = "panel.operators.PanelOperators"
PUSHER = "executor.publishing.pusher.GitPusher"

# The modules that hold the codes of stored Causes, each with its sentence.
CAUSE_MODULES = [
    "superagent.core.causes",
    "superagent.core.lessons.causes",
    "superagent.core.ports.model_outage",
    "superagent.core.ports.assessor",
    "superagent.core.ports.budget",
    "superagent.core.quality.causes",
    "superagent.core.rehearsals.causes",
    "superagent.core.tickets.evidence_record",
    "superagent.core.tickets.speech.wording",
    "superagent.network_failures",
    "superagent.work.run",
    "executor.causes",
    "sources.github.causes",
    "sources.feishu.causes",
]

# Each kind of stored work: its queue, and the function that does it.
WORK_KINDS = {
    "eval": ("evals", "superagent.core.evals.run.evaluate_thread"),
    "trial": ("evals", "superagent.core.quality.trials.run_trial"),
    "turn": ("turns", "executor.turn.take_turn"),
    "setup": ("turns", "executor.project_tests.run_stored"),
    "verify": ("turns", "executor.evidence.pushed_head.check"),
    "preview": ("turns", "executor.evidence.previews.serve.serve"),
    "rehearse": ("turns", "executor.rehearsal.run.run_stored"),
    "send": ("short", "superagent.core.effect_sender.send_next"),
    "connect": ("short", "superagent.core.source_connection.connect_source"),
    "sync": ("short", "superagent.core.allowed_list_sync.sync_source"),
    "reread": ("short", "superagent.core.pull_request_refresh.reread_pull_request"),
    "poll": ("short", "superagent.core.polling.poll_source"),
    "gather": ("short", "sources.github.webhook.review_gathering.gather_review"),
    "recheck": ("short", "superagent.core.thread_recheck.recheck_thread"),
    "look": ("short", "superagent.core.quality.thread_state.look"),
    "lessons": ("short", "superagent.core.lessons.message_changes.reread_some"),
    "identify": ("short", "superagent.ops.configuration.bound_names.look_up"),
    "probe": ("evals", "superagent.ops.setup.probe_runs.run_probe"),
    "uncap": ("short", "superagent.ops.configuration.waiting_work.evaluate_capped_requests"),
    "alert": ("short", "superagent.ops.health.alerts.tell_of_problems"),
    "prune": ("short", "superagent.ops.retention.prune"),
    "clean": ("short", "executor.workspace.disk_cleanup.clean"),
}
PAUSED_KINDS = ["eval", "trial", "rehearse", "turn", "verify", "send"]
SLOTLESS_KINDS = ["preview", "rehearse"]  # of the queue `turns`

INSTALLED_APPS = [
    "panel",
    "superagent.config",
    "superagent.work",
    "policy",
    "prompts",
    "superagent.core.threads",
    "superagent.core.effects",
    "superagent.core.tickets",
    "superagent.core.lessons",
    "superagent.core.evals",
    "superagent.core.quality",
    "superagent.core.rehearsals",
    "executor",
    "superagent.ops",
    "axes",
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
    "panel.previews.middleware.PreviewMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "sources.middleware.WebhookMiddleware",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "panel.middleware.LanguageMiddleware",
    "django.middleware.common.CommonMiddleware",
    "panel.middleware.BodyLimitMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "panel.middleware.SignInMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "panel.submissions.way_back.WayBackMiddleware",
    "panel.audit_middleware.AuditMiddleware",
    "panel.submissions.once.OnceMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "superagent.urls"
PATHS_FOR_PROGRAMS = ("/api/", "/webhooks/", "/metrics", "/healthz", "/readyz")
CSRF_FAILURE_VIEW = "panel.submissions.way_back.csrf_failure"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["panel.submissions.form_key"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "panel.roles.flags",
            ],
        },
    },
]
# The Policy's form has 17 inputs for each Source.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
STATIC_URL = "/static/"
# Static files are served from the installed packages, so there is nothing to collect.
WHITENOISE_USE_FINDERS = True
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [Path(__file__).parent / "locale"]

_public = machine_settings.public_address()
PUBLIC_URL = _public.geturl() if _public else None
PREVIEW_URL = machine_settings.preview_url()
ALLOWED_HOSTS = [_public.hostname, "localhost", "127.0.0.1", "[::1]"] if _public else ["*"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
if _public and _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    if PREVIEW_URL:  # on a neighbouring name, a preview could set cookies of the usual names for the panel
        SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "__Host-sessionid", "__Host-csrftoken"
    SECURE_SSL_HOST = _public.netloc
    # Programs call these, often from behind the proxy, and send no cookie.
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics|webhooks/|api/)"]
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    # Whether subdomains and browsers' preload lists follow is for the domain's owner to say, at the proxy.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "overview"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
    "panel.sign_in.backend.ProviderBackend",
]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **{name: ["'none'"] for name in ("default-src", "base-uri", "frame-ancestors")},
        **{name: ["'self'"] for name in ("script-src", "style-src", "img-src", "connect-src", "form-action")},
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["panel.api.authentication.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["panel.api.authentication.ByRole"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["panel.api.filters.KnownFiltersOnly"],
    "DEFAULT_PAGINATION_CLASS": "panel.api.pagination.NewestFirst",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "panel.api.errors.handle_exception",
}
REST_KNOX = {"AUTH_HEADER_PREFIX": "Bearer", "TOKEN_TTL": None}
SPECTACULAR_SETTINGS = {"TITLE": "Superagent", "VERSION": "1", "SERVE_INCLUDE_SCHEMA": False}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"()": "superagent.config.logs.Formatter"}},
    "filters": {"brief": {"()": "superagent.log_filter.Brief"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line", "filters": ["brief"]}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {name: {"level": "INFO"} for name in ("superagent", "sources", "executor")},
}
