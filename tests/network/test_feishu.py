"""Feishu's API behind a company's proxy."""

import pytest

from sources.feishu.client.api import Api
from sources.feishu.settings import FeishuSettings
from superagent.config.causes import Cause
from superagent.core.ports.failures import RetryLater
from superagent.network_failures import NetworkCause


def test_feishu_tells_a_missing_authority_and_a_wrong_password_and_then_answers(db, company, feishu):
    domain = company.publish("feishu", feishu.url)
    app = {"app_id": feishu.app_id, "app_secret": feishu.tenant.app_secret}
    api = Api(FeishuSettings(kind="feishu", domain=domain, works_on="widgets", **app))
    for variables, code in [
        ({"SUPERAGENT_CA_FILE": ""}, NetworkCause.CERTIFICATE_REFUSED),
        ({"https_proxy": company.address(password="wrong")}, NetworkCause.PROXY_LOGIN_REFUSED),
    ]:
        company.join(**variables)
        with pytest.raises(RetryLater) as raised:
            api.download("bot/v3/info", {})
        assert Cause(raised.value).has(code)
    company.join(https_proxy=company.address())
    assert feishu.bot.id.encode() in api.download("bot/v3/info", {})
