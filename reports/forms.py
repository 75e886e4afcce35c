"""What browsers post."""

from typing import Any

from django import forms
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from reports.models import StoredReport
from reports.submit import PASTE_NAME


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class OutputForm(forms.Form):
    text = forms.CharField(label="Paste the output", required=False, strip=False, widget=forms.Textarea)
    file = forms.Field(label="Or choose files", required=False, widget=ManyFilesInput)

    def clean(self) -> None:
        if not (self.errors or self.cleaned_data["text"].strip() or self.cleaned_data["file"]):
            raise forms.ValidationError("Paste some output, or choose a file.")

    def uploads(self) -> list[tuple[str, bytes]]:
        text = self.cleaned_data["text"].replace("\r\n", "\n")  # browsers send every line end as CRLF
        pasted = [(PASTE_NAME, text.encode())] if text.strip() else []
        return pasted + contents(self.cleaned_data["file"] or [])


class UploadForm(OutputForm):
    job = forms.CharField(label="Job ID, if the output holds several", required=False, max_length=200)


class LookupForm(forms.Form):
    job = forms.CharField(label="Job ID", max_length=200)

    def __init__(self, data: Any = None) -> None:
        super().__init__(data, auto_id="lookup_%s")
        self.fields["cluster"] = forms.ChoiceField(choices=[(name, name) for name in settings.CLUSTERS], required=False)


class ShareForm(forms.Form):
    days = forms.IntegerField(required=False, min_value=1, max_value=3650)


class NoteForm(forms.ModelForm):  # type: ignore[type-arg]  # generic only in the stubs
    class Meta:
        model = StoredReport
        fields = ["ticket", "note", "note_is_shown"]
        widgets = {"note": forms.Textarea({"rows": 3})}


class TokenForm(forms.Form):
    label = forms.CharField(label="What it is for", required=False, max_length=100)


def contents(files: "list[UploadedFile[bytes]]") -> list[tuple[str, bytes]]:
    return [(file.name or "upload", file.read()) for file in files]
