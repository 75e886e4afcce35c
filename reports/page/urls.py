from django.urls import include, path

from reports.page import details, downloads, probe, rules, views

# All in one folder, so that their links to each other are relative and hold for any key and any URL prefix.
of_a_report = [
    path("", views.report, name="report"),
    path("status", views.status, name="report-status"),
    path("other-job", views.other_job, name="other-job"),
    path("capture-<int:number>", details.capture, name="capture"),
    path("capture-<int:number>.txt", downloads.capture, name="capture-text"),
    path("host-<int:number>", details.host, name="host"),
    path("process-<int:host>-<int:number>", details.process, name="process"),
    path("heatmap.json", details.heatmap, name="heatmap"),
    path("all-<slug:name>", details.whole_list, name="whole-list"),
    path("ticket.<slug:markup>", downloads.ticket, name="ticket"),
    path("report.html", downloads.offline_page, name="report-html"),
    path("report.json", downloads.document, name="report-json"),
]

urlpatterns = [
    path("r/<str:key>/", include(of_a_report)),
    path("probe.sh", probe.script, name="probe"),
    path("collect", probe.how_to_collect, name="how-to-collect"),
    path("rules/", rules.index, name="rules"),
    path("rules/<str:code>", rules.rule, name="rule"),
]
