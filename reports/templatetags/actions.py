"""What templates/actions.html shows for a report and its reader. It never loads the document."""

from typing import Any

from django import template
from django.conf import settings
from django.http import HttpRequest

from reports.access import Access, may_delete, role_in
from reports.forms import NoteForm
from reports.models import ShareLink, Status
from reports.site import absolute_url

register = template.Library()


@register.simple_tag
def actions_for(request: HttpRequest, access: Access) -> dict[str, Any]:
    row = access.row
    note = {"note": row.note if row.note_is_shown or access.role == "staff" else ""}
    if access.role == "shared":
        return note
    links = ShareLink.valid().filter(report=row)
    return {
        **note,
        "done": row.status == Status.DONE,
        "delete": may_delete(access),
        "check_again": request.user.is_authenticated and row.job and row.cluster in settings.CLUSTERS,
        "previous": row.previous if row.changes and row.previous and role_in(request, row.previous) else None,
        "note_form": NoteForm(instance=row) if access.role == "staff" else None,
        "links": [(link, absolute_url(request, link.get_absolute_url())) for link in links],
    }
