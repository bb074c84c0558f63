from django.template import Context, Template
from django.utils import translation


def test_only_fixed_phrases_are_remembered_and_each_language_has_its_own():
    page = Template('{% load i18n %}{% translate "Yes" %} {% translate word %}')
    seen = []
    for language, word in [("en", "Monday"), ("es", "Monday"), ("es", "<b>"), ("en", "Friday")]:
        with translation.override(language):
            seen.append(page.render(Context({"word": word})))
    assert seen == ["Yes Monday", "Sí lunes", "Sí &lt;b&gt;", "Yes Friday"]
