import pytest
from django.contrib.auth.models import User

from panel.roles import Role
from tests.support.panel.sign_in import hub

__all__ = ["hub"]


@pytest.fixture
def ada(db, redis_server):
    return User.objects.create_user("ada", password="correct horse", **Role.ADMIN.flags)


@pytest.fixture
def admin(client, ada):
    client.force_login(ada)
    return client
