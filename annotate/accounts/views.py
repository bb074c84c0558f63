from typing import Any

from axes.utils import reset as lift_lockout
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from annotate.accounts.forms import SignUpForm
from annotate.accounts.models import User
from annotate.accounts.services import create_first_manager, is_setup_token


def log_in(request: HttpRequest, person: User) -> None:
    login(request, person, backend="django.contrib.auth.backends.ModelBackend")


@login_not_required
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not is_setup_token(token):
        reason = _("This link has been used already, or is incomplete. Log in instead.")
        return render(request, "refusal.html", {"reason": reason}, status=404)
    form = SignUpForm(request.POST or None)
    if form.is_valid():
        person = form.save(commit=False)
        create_first_manager(token, person)
        log_in(request, person)
        return redirect(settings.LOGIN_REDIRECT_URL)
    return render(request, "accounts/setup.html", {"form": form})


class ChangePassword(SuccessMessageMixin, auth.PasswordChangeView):
    template_name = "accounts/account.html"
    success_url = reverse_lazy("accounts:account")
    success_message = _("Your password is changed.")


class ForgotPassword(auth.PasswordResetView):
    template_name = "accounts/forgot.html"
    email_template_name = "accounts/reset_email.txt"
    success_url = reverse_lazy("accounts:login")

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(can_send_mail=settings.CAN_SEND_MAIL, **kwargs)

    def form_valid(self, form: Any) -> HttpResponse:
        if not settings.CAN_SEND_MAIL:
            return self.form_invalid(form)
        messages.info(self.request, _("If an account has that address, a link is on its way."))
        return super().form_valid(form)


class ResetPassword(SuccessMessageMixin, auth.PasswordResetConfirmView):
    template_name = "accounts/reset.html"
    success_url = reverse_lazy("accounts:login")
    success_message = _("Your password is changed.")

    def form_valid(self, form: Any) -> HttpResponse:
        lift_lockout(username=form.user.username)
        return super().form_valid(form)
