"""What every page that starts work does with its form."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from django import forms
from django.http import HttpRequest

from worlds.errors import UserError

AnyForm = TypeVar("AnyForm", bound=forms.Form)


def posted(form_class: type[AnyForm], request: HttpRequest) -> AnyForm:
    """The form as it was sent, or else a new one, filled in from the address's query."""
    if request.method == "POST":
        return form_class(request.POST, request.FILES)
    initial = {
        name: field.widget.value_from_datadict(request.GET, request.FILES, name)
        for name, field in form_class.base_fields.items()
        if name in request.GET
    }
    return form_class(initial=initial)


@contextmanager
def shown_on(form: forms.BaseForm) -> Iterator[None]:
    """Put a UserError on the form, so that the page comes back with all that was typed."""
    try:
        yield
    except UserError as error:
        form.add_error(None, str(error))
