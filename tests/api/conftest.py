import pytest
from django.core.cache import cache
from rest_framework.test import APIClient

from annotate.api.authentication import issue_token


class ProjectClient(APIClient):
    """Takes routes relative to its member's project, and sends JSON."""

    default_format = "json"

    def __init__(self, membership):
        super().__init__()
        self.root = f"/api/v1/projects/{membership.project.slug}/"
        self.credentials(HTTP_AUTHORIZATION=f"Bearer {issue_token(membership.person, 'test')}")

    def generic(self, method, path, *args, **kwargs):
        path = path if path.startswith(("/", "http")) else self.root + path
        return super().generic(method, path, *args, **kwargs)


@pytest.fixture
def api_as(db):
    cache.clear()  # The throttle's counts.
    return ProjectClient
