from django.contrib.auth.forms import UserCreationForm
from django.utils.translation import gettext_lazy as _

from annotate.accounts.models import User


class SignUpForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username", "name", "email"]
        labels = {"name": _("Name (optional)"), "email": _("Email (optional)")}
        help_texts = {
            "username": _("What you log in with: letters, digits and @ . + - _"),
            "email": _("Used only to reset your password."),
        }
