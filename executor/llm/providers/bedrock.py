"""Amazon Bedrock, whose library has its own retries, time limits and errors."""

import io
import os
import re
from functools import partial
from typing import Any

import boto3
import requests
from botocore import UNSIGNED
from botocore.awsrequest import AWSPreparedRequest, AWSResponse
from botocore.config import Config
from botocore.exceptions import BotoCoreError, EndpointConnectionError, ParamValidationError, ReadTimeoutError
from botocore.session import get_session
from pydantic_ai import ModelMessage, ModelResponse
from pydantic_ai.exceptions import ModelAuthenticationError, ModelRequestRejectedError, UserError
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.bedrock import BedrockConverseModel
from pydantic_ai.providers.bedrock import BedrockProvider
from urllib3 import HTTPResponse

from superagent.config.schema import ModelSettings
from superagent.network import proxies
from superagent.network_failures import explain, explain_status

CONNECT_SECONDS = 5
ANY_REGION = "us-east-1"  # for a gateway's address, which names none


class _Bedrock(BedrockConverseModel):
    async def request(
        self, messages: list[ModelMessage], model_settings: Any, model_request_parameters: ModelRequestParameters
    ) -> ModelResponse:
        supported: Any = {key: value for key, value in model_settings.items() if key not in {"timeout", "max_retries"}}
        try:
            return await super().request(messages, supported, model_request_parameters)
        except ParamValidationError as error:
            raise ModelRequestRejectedError(self.model_name, str(error)) from error
        except BotoCoreError as error:  # all that is left is about credentials that are missing or have expired
            raise ModelAuthenticationError(self.model_name, str(error)) from error


def connect(settings: ModelSettings) -> Model:
    in_address = re.search(r"bedrock-runtime(?:-fips)?\.([a-z0-9-]+)\.", settings.base_url)
    in_environment = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
    region = settings.region or (in_address and in_address[1]) or in_environment or (settings.base_url and ANY_REGION)
    if not region:
        raise UserError("Give it a `region`, or set AWS_REGION.")
    key = settings.api_key.get_secret_value()
    config = Config(
        connect_timeout=CONNECT_SECONDS,
        read_timeout=settings.timeout_seconds,
        retries={"total_max_attempts": 1},  # a retry of the library's own would be a call that nobody has reserved
        **({"signature_version": UNSIGNED} if key else {}),
    )
    try:
        session = boto3.Session(botocore_session=(aws := get_session()))
        if proxies.by_scheme():
            send = partial(_send, settings.timeout_seconds, aws.get_config_variable("ca_bundle"))
            session.events.register_last("before-send", send)
        client = session.client("bedrock-runtime", region, endpoint_url=settings.base_url or None, config=config)
    except BotoCoreError as error:
        raise UserError(str(error)) from error
    if key:  # botocore would send it only over HTTPS, and a team's own gateway may have a plain address
        header = {"Authorization": f"Bearer {key}"}
        client.meta.events.register("before-send", lambda request, **_: request.headers.update(header))
    return _Bedrock(settings.name, provider=BedrockProvider(bedrock_client=client))


def _send(seconds: float, ca_bundle: str | None, request: AWSPreparedRequest, **_: object) -> AWSResponse:
    """Send the signed request in botocore's place, which knows no SOCKS and has its own reading of `no_proxy`."""
    url = request.url
    try:
        reply = requests.request(
            request.method,
            url,
            data=request.body,
            headers=dict(request.headers),
            auth=lambda signed: signed,  # or `.netrc` could replace the signature
            timeout=(CONNECT_SECONDS, seconds),
            allow_redirects=False,
            verify=ca_bundle or True,
        )
    except requests.ReadTimeout as error:
        raise ReadTimeoutError(endpoint_url=url) from error
    except requests.RequestException as error:
        obstacle = explain(error, url)
        raise EndpointConnectionError(endpoint_url=url) from (ConnectionError(obstacle) if obstacle else error)
    if obstacle := explain_status(reply.status_code, url):
        raise EndpointConnectionError(endpoint_url=url) from ConnectionError(obstacle)
    return AWSResponse(
        url, reply.status_code, reply.headers, HTTPResponse(io.BytesIO(reply.content), preload_content=False)
    )
