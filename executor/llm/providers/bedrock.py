"""Amazon Bedrock, whose library has its own retries, time limits and errors."""

import os
import re
from typing import Any

import boto3
from botocore import UNSIGNED
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ParamValidationError
from pydantic_ai import ModelMessage, ModelResponse
from pydantic_ai.exceptions import ModelAuthenticationError, ModelRequestRejectedError, UserError
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.bedrock import BedrockConverseModel
from pydantic_ai.providers.bedrock import BedrockProvider

from superagent.config.schema import ModelSettings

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
        client = boto3.Session().client(
            "bedrock-runtime", region, endpoint_url=settings.base_url or None, config=config
        )
    except BotoCoreError as error:
        raise UserError(str(error)) from error
    if key:  # botocore would send it only over HTTPS, and a team's own gateway may have a plain address
        header = {"Authorization": f"Bearer {key}"}
        client.meta.events.register("before-send", lambda request, **_: request.headers.update(header))
    return _Bedrock(settings.name, provider=BedrockProvider(bedrock_client=client))
