from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils.translation import gettext_lazy as _

# Begins a simulated annotator's username. Other imported people's begin with "imported-".
SIMULATED = "simulated-"


class User(AbstractUser):
    """A person. `is_superuser` marks an administrator, who manages every project."""

    first_name = None  # type: ignore[assignment]
    last_name = None  # type: ignore[assignment]
    name = models.CharField(_("name"), max_length=150, blank=True)
    # Named in an imported file. They have no login.
    is_imported = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name or self.username

    get_full_name = get_short_name = __str__

    @property
    def is_simulated(self) -> bool:
        """Nobody at all: a sample project's labels are given in their name."""
        return self.is_imported and self.username.startswith(SIMULATED)

    @property
    def sender(self) -> str:
        """Marks their work in a browser's outbox. A new installation gives out the same ids."""
        return f"{self.pk}-{int(self.date_joined.timestamp())}"


class SetupLink(models.Model):
    """A one-time link that creates the first manager."""

    token_hash = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)


class ResetLink(models.Model):
    """`made_by` is empty for a link that came by mail or from the command line."""

    token_hash = models.CharField(max_length=64, unique=True)
    made_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)


class SentForm(models.Model):
    """A form that has acted, or is acting while its outcome is empty. See `accounts.once`."""

    key = models.CharField(max_length=64, primary_key=True)
    sent_at = models.DateTimeField(auto_now_add=True, db_index=True)
    outcome = models.TextField(blank=True)
