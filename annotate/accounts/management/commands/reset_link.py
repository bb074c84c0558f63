from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from annotate.accounts.models import User
from annotate.accounts.services import password_reset_path


class Command(BaseCommand):
    help = "Print a link with which a person chooses a new password. It works once, for a day."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **_: Any) -> None:
        person = User.objects.filter(username=username, is_imported=False).first()
        if person is None:
            raise CommandError(f"Nobody logs in as “{username}”.")
        url = settings.PUBLIC_URL or "http://127.0.0.1:8000"
        self.stdout.write(url + password_reset_path(person))
