from django.urls import path

from annotate.operations import views

app_name = "operations"
urlpatterns = [path("health/", views.health, name="health")]
