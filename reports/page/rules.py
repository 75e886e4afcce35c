"""A help page for each rule, made from its own explanation."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from jobexplain.catalogue import RULES
from jobexplain.model.rule import Rule
from reports.page.wording import scheduler_title

_FAMILIES = {"processes": "Processes, threads and GPUs", "output": "A job's own output"}


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    families: dict[str, list[tuple[str, str]]] = {}
    for entry in sorted(RULES.values(), key=lambda entry: entry.name.casefold()):
        families.setdefault(_family(entry), []).append((entry.code, entry.name))
    return render(request, "rules/index.html", {"families": sorted(families.items(), key=lambda pair: -len(pair[1]))})


@require_safe
def rule(request: HttpRequest, code: str) -> HttpResponse:
    if code not in RULES:
        raise Http404
    found = RULES[code]  # a template would call it
    context = {"code": code, "name": found.name, "explanation": found.explanation, "family": _family(found)}
    return render(request, "rules/rule.html", context)


def _family(entry: Rule) -> str:
    prefix = entry.code.partition(".")[0]
    return _FAMILIES.get(prefix) or scheduler_title(prefix)
