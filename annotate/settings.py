"""Settings come from the environment; docs/configuration.md lists the variables."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from csp.constants import NONE, SELF

from annotate import environment as env
from annotate.api.settings import REST_FRAMEWORK as REST_FRAMEWORK
from annotate.api.settings import SPECTACULAR_SETTINGS as SPECTACULAR_SETTINGS
from annotate.home import prepare_home, secret_key
from annotate.storage import storage_at

PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates and static files inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

ARGUENDO_HOME = prepare_home()
SECRET_KEY = env.text("ARGUENDO_SECRET_KEY") or secret_key(ARGUENDO_HOME)
DEBUG = env.text("ARGUENDO_DEBUG") == "1"

INSTALLED_APPS = [
    "annotate.operations",
    "annotate.api",
    "annotate.sample",
    "annotate.workbench",
    "annotate.reports",
    "annotate.estimates",
    "annotate.quality",
    "annotate.editor",
    "annotate.learning",
    "annotate.exchange",
    "annotate.setup",
    "annotate.labels",
    "annotate.corpus",
    "annotate.jobs",
    "annotate.accounts",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]

MIDDLEWARE = [
    "annotate.operations.proxies.client_address_middleware",
    "annotate.api.failures.FailuresAsJSON",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "annotate.accounts.once.middleware.ActOnceMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotate.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "annotate.middleware.PageMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "annotate.urls"
WSGI_APPLICATION = "annotate.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "annotate.navigation.navigation",
            ],
            "builtins": ["annotate.accounts.once.tags"],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"

# Served straight from their folders, so that no collectstatic step is needed.
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True


DATABASES = {"default": env.database(ARGUENDO_HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = ARGUENDO_HOME / "files"
DATA_UPLOAD_MAX_NUMBER_FILES = 5000  # A brat folder has two files for each essay.
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "annotate.operations.uploads.SharedFileUploadHandler",
]
STORAGE_LOCATION = env.text("ARGUENDO_STORAGE", str(MEDIA_ROOT))
STORAGES = {
    "default": storage_at(STORAGE_LOCATION),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

REDIS_URL = env.redis_url()
# A running job whose worker has been silent for this long is taken to have died.
JOB_LEASE_SECONDS = env.number("ARGUENDO_JOB_LEASE_SECONDS", 60, least=1)

# With no address, there is no language model. Django's error pages hide a name that has "KEY".
LLM_URL = env.language_model_url()
LLM_MODEL = env.text("ARGUENDO_LLM_MODEL")
LLM_KEY = env.token("ARGUENDO_LLM_KEY")
LLM_DAILY_REQUESTS = env.whole_number("ARGUENDO_LLM_DAILY_REQUESTS", 2000, least=1)
LLM_TIMEOUT_SECONDS = env.number("ARGUENDO_LLM_TIMEOUT_SECONDS", 60, least=1)
LLM_PROMPT_CHARACTERS = env.whole_number("ARGUENDO_LLM_PROMPT_CHARACTERS", 12_000, least=6000)
LLM_OPTIONS = env.json_object("ARGUENDO_LLM_OPTIONS")

SESSION_ENGINE = "annotate.accounts.sessions"
AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "accounts:login"
LOGIN_REDIRECT_URL = "projects:list"
LOGOUT_REDIRECT_URL = "accounts:login"
PASSWORD_RESET_TIMEOUT = 24 * 60 * 60
# Asked when a manager's reset link is used. Accounts know nothing of projects.
MAY_RESET_PASSWORD = "annotate.corpus.members.may_reset_password"
AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True

# The address that colleagues type. An https one turns on secure cookies and trusts the proxy.
PUBLIC_URL = env.public_url()
NAMED_HOSTS = env.text("ARGUENDO_ALLOWED_HOSTS").replace(",", " ").split()
if PUBLIC_URL:
    _host = urlsplit(PUBLIC_URL).hostname or ""
    NAMED_HOSTS.append(f"[{_host}]" if ":" in _host else _host)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *NAMED_HOSTS]
SECURE_REDIRECT_EXEMPT = [r"^health/$"]
TRUSTED_PROXIES = env.whole_number("ARGUENDO_PROXIES", int(PUBLIC_URL.startswith("https://")))
# The middleware has found the visitor's address already; DRF would believe the header as it came.
REST_FRAMEWORK["NUM_PROXIES"] = 0
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("es", "Español")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 60 * 60
LOCALE_PATHS = [PACKAGE / "locale"]
FORMAT_MODULE_PATH = "annotate.dates"
TIME_ZONE = env.time_zone()
USE_TZ = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    # Libraries say a great deal below WARNING, and boto3 says secrets.
    "root": {"handlers": ["stderr"], "level": "ERROR" if env.log_level() == "ERROR" else "WARNING"},
    "loggers": {
        "annotate": {"level": env.log_level()},
        "django": {"handlers": [], "level": "ERROR"},
    },
}

EMAIL_HOST = env.text("ARGUENDO_EMAIL_HOST")
EMAIL_PORT = env.whole_number("ARGUENDO_EMAIL_PORT", 587, least=1)
EMAIL_HOST_USER = env.text("ARGUENDO_EMAIL_USER")
EMAIL_HOST_PASSWORD = os.environ.get("ARGUENDO_EMAIL_PASSWORD", "")
EMAIL_USE_SSL = EMAIL_PORT == 465
EMAIL_USE_TLS = EMAIL_PORT == 587
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.text("ARGUENDO_EMAIL_FROM", "arguendo@localhost")
CAN_SEND_MAIL = bool(EMAIL_HOST)
