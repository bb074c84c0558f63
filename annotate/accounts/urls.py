from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.urls import path

from annotate.accounts import views

app_name = "accounts"
urlpatterns = [
    path("login/", auth.LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("logout/", login_not_required(auth.LogoutView.as_view()), name="logout"),
    path("setup/<str:token>/", views.setup, name="setup"),
    path("account/", views.ChangePassword.as_view(), name="account"),
    path("password/forgot/", views.ForgotPassword.as_view(), name="forgot"),
    path("password/reset/<uidb64>/<token>/", views.ResetPassword.as_view(), name="reset"),
]
