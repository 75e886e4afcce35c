from django.apps import AppConfig
from django.conf import settings


class ReportsConfig(AppConfig):
    name = "reports"

    def ready(self) -> None:
        from reports.site import load_advice

        load_advice(settings.CONFIG.advice)  # a wrong file stops start-up
