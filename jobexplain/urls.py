from django.contrib.auth.views import LogoutView
from django.urls import include, path

from reports.views import home, signin

urlpatterns = [
    path("", home.home, name="home"),
    path("upload", home.upload, name="upload"),
    path("lookup", home.lookup, name="lookup"),
    path("sign-in", signin.SignIn.as_view(), name="sign-in"),
    path("sign-in/<int:user_id>/<str:token>", signin.by_link, name="sign-in-link"),
    path("sign-out", LogoutView.as_view(), name="sign-out"),
    path("", include("reports.page.urls")),
]
