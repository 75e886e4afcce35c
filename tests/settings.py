"""The product's settings, on a data folder that lasts only as long as the tests."""

import atexit
import os
import shutil
import tempfile

os.environ["JOBEXPLAIN_DATA_DIR"] = tempfile.mkdtemp(prefix="jobexplain-tests-")
atexit.register(shutil.rmtree, os.environ["JOBEXPLAIN_DATA_DIR"], ignore_errors=True)

from jobexplain.settings import *  # noqa: E402, F403

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):  # noqa: F405
    # A file, as in use: threads that share a database in memory fail instead of waiting for each other.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}  # noqa: F405
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
