"""The product's settings, with a throwaway data folder and a quick password hash."""

import atexit
import os
import shutil
import tempfile

_home = os.environ["ARGUENDO_HOME"] = tempfile.mkdtemp(prefix="arguendo-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ.pop("REDIS_URL", None)
os.environ.pop("ARGUENDO_LLM_URL", None)
os.environ.setdefault("ARGUENDO_ARGUMENT_ENCODER", "none")
os.environ.setdefault("ARGUENDO_ESSAY_ENCODER", "google/bert_uncased_L-2_H-128_A-2")
# Playwright keeps an event loop running in the tests' thread.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from annotate.settings import *  # noqa: E402, F403
from annotate.settings import DATABASES  # noqa: E402

# A file, because threads and the live server can't share a database in memory.
_is_sqlite = DATABASES["default"]["ENGINE"].endswith("sqlite3")
_name = f"{_home}/test.sqlite3" if _is_sqlite else f"arguendo_test_{os.getpid()}"
DATABASES["default"].update(TEST={"NAME": _name}, CONN_MAX_AGE=0)
# No test cuts the power, so none waits for the disk.
if _is_sqlite:
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
else:
    DATABASES["default"]["OPTIONS"]["options"] = "-c synchronous_commit=off"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
