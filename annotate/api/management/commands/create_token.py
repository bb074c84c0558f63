from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from annotate.accounts.models import User
from annotate.api.authentication import issue_token
from annotate.errors import Refusal


class Command(BaseCommand):
    help = "Print a new API token for a person, who can revoke it on their API tokens page."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--name", default="command line", help="what the token is for")

    def handle(self, *args: Any, username: str, name: str, **_: Any) -> None:
        person = User.objects.filter(username=username, is_imported=False, is_active=True).first()
        if person is None:
            raise Refusal(f"Nobody logs in as “{username}”.")
        self.stdout.write(issue_token(person, name[:100]))
