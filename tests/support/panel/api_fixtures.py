"""These fixtures call the JSON API with a valid token."""

import pytest

from panel.accounts import create_token


@pytest.fixture
def bearer(transactional_db):
    return {"Authorization": f"Bearer {create_token('ci')}"}


@pytest.fixture
def get(client, bearer):
    return lambda url: client.get(url if "://" in url else f"/api/v1/{url}", headers=bearer)


@pytest.fixture
def post(client, bearer):
    return lambda url, body="": client.post(f"/api/v1/{url}", body, "application/json", headers=bearer)
