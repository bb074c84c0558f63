import pytest

from tests.loop.team import Manager


@pytest.fixture(params=["installation", "celery_installation"], ids=["sqlite", "postgres-celery"])
def site(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def manager(site, new_page):
    return Manager(site, new_page())
