from django.urls import path

from reports.summaries import views

urlpatterns = [
    path("summaries", views.summary, name="summaries"),
    path("summaries/<int:number>", views.summary, name="summary"),
    path("summaries/mail", views.subscription, name="summary-mail"),
    path("summaries/items/<int:entry_id>/mute", views.mute, name="mute"),
    path("summaries/mutes/<int:mute_id>/end", views.unmute, name="unmute"),
]
