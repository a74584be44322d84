import pytest
from django.contrib.auth.models import User
from django.test import Client

from tests.support.panel.factories import install
from tests.support.panel.signing_in import PASSWORD, sign_in


@pytest.fixture
def ada(db, settings, redis_server):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    install()
    return User.objects.create_superuser("ada", password=PASSWORD)


@pytest.fixture
def browser(ada):
    client = Client(enforce_csrf_checks=True)
    sign_in(client)
    return client
