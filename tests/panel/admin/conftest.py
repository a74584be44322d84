import pytest
from django.contrib.auth.models import User

from tests.support.panel.factories import install


@pytest.fixture
def ada(db):
    return User.objects.create(username="ada", password="unhashed", is_staff=True, is_superuser=True)


@pytest.fixture
def admin(client, ada):
    client.force_login(ada)
    return client


@pytest.fixture
def installed(db):
    install()
