"""Every setting, from the environment. docs/settings.md lists the variables."""

import os
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

from arena.home import SOURCE, default_home, file_storage, stored_secret
from arena.monitoring.logs import logging_settings

env = environ.Env()
# Read when numpy loads. Our matrices are small, and its threads only wait for each other's core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

ARENA_HOME = Path(env.str("ARENA_HOME", "") or default_home()).expanduser().resolve()
ARENA_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
SECRET_KEY = env.str("ARENA_SECRET_KEY", "") or stored_secret(ARENA_HOME)
DEBUG = env.bool("ARENA_DEBUG", False)

# The address that people use. https turns on everything that belongs behind a TLS proxy.
ARENA_URL = env.str("ARENA_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if ARENA_URL:
    ALLOWED_HOSTS.append(urlsplit(ARENA_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [ARENA_URL]
if ARENA_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^health/$", "^ready/$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains, and browsers' preload lists, are for the domain's owner to decide.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# How many proxies stand in front, each of which appends to X-Forwarded-For.
PROXIES = env.int("ARENA_PROXIES", int(ARENA_URL.startswith("https://")))
# Of a core, in each web process. Rating takes about a twentieth of this.
RATER_CPU_SHARE = max(env.float("ARENA_RATER_CPU_SHARE", 0.03), 0.001)

INSTALLED_APPS = [
    "arena",
    "training",
    "rewardmodel",
    "trajectories",
    "raters",
    "jobs",
    "axes",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "arena.monitoring.logs.request_log",
    "django.middleware.security.SecurityMiddleware",
    "arena.middleware.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "arena.middleware.upload_limit",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "arena.security.audit.record_requests",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "arena.access.OperatorsOnly",
    "arena.middleware.UserErrors",
    "arena.middleware.Outages",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "arena.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries this folder as arena/templates.
        "DIRS": [SOURCE / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "arena.templatetags.console",
            ],
        },
    }
]
FORM_RENDERER = "arena.rendering.FormRenderer"
USE_I18N = False
TIME_ZONE = env.str("ARENA_TIME_ZONE", "UTC")

_database: dict[str, Any] = (
    env.db("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": ARENA_HOME / "arena.sqlite3"}
)
if _database["ENGINE"].endswith("sqlite3"):
    # Without immediate transactions, two writers fail at once instead of taking turns.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-32000",
    }
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = ARENA_HOME / "files"
STORAGES = {
    "default": file_storage(env.str("ARENA_STORAGE", "")),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
CACHE_ROOT = ARENA_HOME / "cache"  # copies of a bucket's files
CACHE_BYTES = int(env.float("ARENA_CACHE_GB", 10.0) * 1e9)
# Machines that share only a bucket cannot read each other's folders.
IMPORT_IN_PLACE = env.bool("ARENA_IMPORT_IN_PLACE", not env.str("ARENA_STORAGE", ""))
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # so that there is no collectstatic step

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
SESSION_ENGINE = "arena.security.sessions"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "arena.security.sessions.Accounts",
]
# A name is locked at one address only, so that nobody can lock an operator out from elsewhere.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = AXES_ENABLE_RETRY_AFTER_HEADER = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_ENABLE_ADMIN = AXES_VERBOSE = False
AXES_USERNAME_CALLABLE = "arena.security.strangers.attempted_name"
AXES_CLIENT_IP_CALLABLE = "arena.security.strangers.attempting_address"
AXES_LOCKOUT_TEMPLATE = "registration/locked_out.html"
CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' data:; media-src 'self' blob:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

MAX_UPLOAD_BYTES = env.int("ARENA_MAX_UPLOAD_MB", 2048) * 2**20
MAX_JSON_DEPTH = 32

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "arena.rest.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["arena.rest.RoleAllows"],
    "DEFAULT_PARSER_CLASSES": ["arena.rest.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["arena.security.redaction.RedactingRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "arena.rest.Pagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "arena.rest.handle_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Basalt Arena API",
    "DESCRIPTION": "Send a token from the console's API page as `Authorization: Bearer TOKEN`.",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # leaves enums inline, where their names cannot collide
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.AllowAny"],
}

CELERY_APP = "arena.celery.app"
BROKER_URL = env.str("REDIS_URL", "") or f"sqla+sqlite:///{ARENA_HOME / 'broker.sqlite3'}"
JOB_LEASE_SECONDS = env.float("ARENA_JOB_LEASE_SECONDS", 30.0)
JOB_MAX_ATTEMPTS = 3
DINOV2 = env.str("ARENA_DINOV2", "") or "facebook/dinov2-small"  # a name on the hub, or a folder
DISK_RESERVE_BYTES = env.int("ARENA_DISK_RESERVE_MB", 256) * 2**20  # workers leave it for judgments

LOGGING = logging_settings(
    env.str("ARENA_LOG_FORMAT", "").lower() or "text",
    env.str("ARENA_LOG_LEVEL", "").upper() or "WARNING",
)
