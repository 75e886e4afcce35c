import os

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from reports.web.gateway import gateway

os.environ["DJANGO_SETTINGS_MODULE"] = "jobexplain.settings"
application = gateway(get_wsgi_application())
reverse("home")  # imports every view now, once, and not in each process on its first request
