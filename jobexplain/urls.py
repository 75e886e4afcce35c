from django.contrib.auth.views import LogoutView
from django.urls import include, path

from reports.api import api
from reports.views import accounts, actions, health, home, jobs, lists, signin
from reports.web import refusals

_actions = [
    path("again", actions.check_again, name="check-again"),
    path("add", actions.add_output, name="add-output"),
    path("share", actions.share, name="share"),
    path("share/<int:link_id>/revoke", actions.revoke, name="revoke-link"),
    path("support", actions.ask_support, name="ask-support"),
    path("support/<int:link_id>", actions.support_text, name="support-text"),
    path("note", actions.annotate, name="annotate"),
    path("delete", actions.delete, name="delete"),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("upload", home.upload, name="upload"),
    path("lookup", home.lookup, name="lookup"),
    path("jobs", jobs.jobs, name="jobs"),
    path("jobs/brief", jobs.brief, name="jobs-brief"),
    path("jobs/renew", jobs.renew, name="renew-jobs"),
    path("reports", lists.reports, name="reports"),
    path("r/<str:key>/", include(_actions)),
    path("sign-in", signin.SignIn.as_view(), name="sign-in"),
    path("sign-in/<int:user_id>/<str:token>", signin.by_link, name="sign-in-link"),
    path("sign-out", LogoutView.as_view(), name="sign-out"),
    path("account", accounts.own, name="account"),
    path("account/password", accounts.set_password, name="set-password"),
    path("account/tokens", accounts.add_token, name="add-token"),
    path("account/tokens/<int:token_id>/revoke", accounts.revoke_token, name="revoke-token"),
    path("staff/accounts", accounts.everyone, name="accounts"),
    path("staff/accounts/invite", accounts.invite, name="invite"),
    path("staff/accounts/<int:user_id>", accounts.change, name="change-account"),
    path("staff/look-ups", lists.look_ups, name="look-ups"),
    path("healthz", health.healthz, name="healthz"),
    path("api/v1/", api.urls),
    path("", include("reports.summaries.urls")),
    path("", include("reports.page.urls")),
]

handler400 = refusals.bad_request
handler403 = refusals.forbidden
handler404 = refusals.not_found
handler500 = refusals.server_error
