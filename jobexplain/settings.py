"""Django's settings, all derived from `config.Config`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import environ

from jobexplain import datafolder
from jobexplain.config import Config
from jobexplain.model.errors import BadInput
from jobexplain.remote.clusters import load_clusters
from jobexplain.text.limits import MOST_BYTES, MOST_FILES

CONFIG = Config.from_environment()
CLUSTERS = load_clusters(CONFIG.clusters)
DATA_DIR = datafolder.prepare(CONFIG.data_folder)
SECRET_KEY = CONFIG.secret_key or datafolder.secret_key(DATA_DIR)

# A wheel has the templates and static files inside the package, a checkout beside it.
_PACKAGE = Path(__file__).parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "ninja",
    "reports",
    "reports.summaries",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "reports.web.middleware.SecurityHeaders",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "reports.web.middleware.Identity",
    "reports.web.middleware.Refusals",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
CSRF_FAILURE_VIEW = "reports.web.refusals.stale_form"
ROOT_URLCONF = "jobexplain.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "reports.site.context",
            ]
        },
    }
]
TIME_ZONE = CONFIG.time_zone
USE_I18N = False

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
try:
    _database: dict[str, Any] = environ.Env.db_url_config(CONFIG.database_url or "sqlite:///jobexplain.sqlite3")
except ValueError as error:
    raise BadInput("JOBEXPLAIN_DATABASE_URL is not a URL. Percent-encode the punctuation in its password.") from error
if _database.get("ENGINE") == "django.db.backends.sqlite3":
    _database["NAME"] = DATA_DIR / _database["NAME"]
    # Without IMMEDIATE, a transaction that reads and then writes fails at once instead of waiting its turn.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL;PRAGMA synchronous=NORMAL;PRAGMA secure_delete=ON",
    }
elif _database.get("ENGINE") != "django.db.backends.postgresql":
    raise BadInput("JOBEXPLAIN_DATABASE_URL must begin with postgres:// or sqlite://.")
elif not find_spec("psycopg"):
    raise BadInput("PostgreSQL needs the postgres extra: pip install 'jobexplain[postgres]'.")
else:
    _database["OPTIONS"] = {"connect_timeout": 5, **_database.get("OPTIONS", {})}
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}}

FORCE_SCRIPT_NAME = CONFIG.prefix or None
STATIC_URL = f"{CONFIG.prefix}/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
STATICFILES_FINDERS = [
    "django.contrib.staticfiles.finders.FileSystemFinder",
    "django.contrib.staticfiles.finders.AppDirectoriesFinder",
    "reports.web.plotly.PlotlyFinder",
]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 3600

# Line ends and escapes make a request larger than its text, which is measured again once it is read.
DATA_UPLOAD_MAX_MEMORY_SIZE = FILE_UPLOAD_MAX_MEMORY_SIZE = MOST_BYTES * 6 // 5
DATA_UPLOAD_MAX_NUMBER_FILES = MOST_FILES
# Uploads are not masked yet, so they must never be spooled to a file.
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.MemoryFileUploadHandler"]

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", CONFIG.bind, *CONFIG.host_names]
if not (CONFIG.on_loopback or CONFIG.host_names):
    ALLOWED_HOSTS = ["*"]
CSRF_TRUSTED_ORIGINS = [CONFIG.origin] if CONFIG.origin else []
SESSION_COOKIE_NAME = "jobexplain_session"
CSRF_COOKIE_NAME = "jobexplain_csrf"
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = CONFIG.prefix or "/"
if CONFIG.origin.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = CONFIG.origin.removeprefix("https://")
    SECURE_REDIRECT_EXEMPT = [r"^(.*/)?healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains and preloading bind a site's other services, so they are not ours to turn on.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
AUTHENTICATION_BACKENDS = ["django.contrib.auth.backends.ModelBackend"]
if CONFIG.ldap_url:
    if not find_spec("django_auth_ldap"):
        raise BadInput("JOBEXPLAIN_LDAP_URL needs the ldap extra: pip install 'jobexplain[ldap]'.")
    AUTHENTICATION_BACKENDS.append("reports.accounts.directory.DirectoryBackend")
PASSWORD_RESET_TIMEOUT = 3 * 24 * 3600  # how long a sign-in link lasts
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]

DEFAULT_FROM_EMAIL = CONFIG.email_from
try:
    vars().update(environ.Env.email_url_config(CONFIG.email_url))
except (environ.ImproperlyConfigured, ValueError) as error:
    raise BadInput(f"JOBEXPLAIN_EMAIL_URL is wrong: {error}") from error

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},  # its warnings quote addresses, and those are keys
        "paramiko": {"level": "CRITICAL"},  # a failed connection is told in the report
    },
}
