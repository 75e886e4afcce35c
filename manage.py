#!/usr/bin/env python3
"""Django's own commands, such as `check --deploy` and `changepassword`."""

import os
import sys

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "jobexplain.settings"
    execute_from_command_line(sys.argv)
