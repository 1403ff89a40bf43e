"""How every form is drawn."""

from django.forms.renderers import TemplatesSetting


class FormRenderer(TemplatesSetting):
    form_template_name = "arena/form.html"
    field_template_name = "arena/field.html"
