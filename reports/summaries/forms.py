from datetime import date
from typing import Any

from django import forms
from django.utils import timezone

from reports.accounts.staff import is_staff
from reports.summaries.models import Subscription


class SubscriptionForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Subscription
        fields = ["address", "own_part", "whole"]

    def __init__(self, data: Any, instance: Subscription) -> None:
        super().__init__(data, instance=instance)
        if not is_staff(instance.user):
            del self.fields["whole"]

    def clean(self) -> None:
        if self.cleaned_data.get("own_part") and self.cleaned_data.get("address") == "":
            self.add_error("address", "Mail needs an address.")


class MuteForm(forms.Form):
    until = forms.DateField()

    def clean_until(self) -> date:
        until: date = self.cleaned_data["until"]
        if until < timezone.localdate():
            raise forms.ValidationError("That day is past.")
        return until
