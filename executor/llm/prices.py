"""What a model call costs."""

import math

from genai_prices import calc_price
from pydantic_ai.usage import RequestUsage

from superagent.config.schema import ModelSettings
from superagent.core.tickets.spend_caps import MICRO, Cost


def cost_of(usage: RequestUsage, model: ModelSettings) -> Cost:
    """Returns the cost at the configured price, else at the library's. A model of unknown price costs only tokens."""
    return Cost(micro_usd=math.ceil(_micro_usd(usage, model)), tokens=usage.input_tokens + usage.output_tokens)


def _micro_usd(usage: RequestUsage, model: ModelSettings) -> float:
    if model.input_usd_per_mtok is not None or model.output_usd_per_mtok is not None:
        per_input, per_output = model.input_usd_per_mtok or 0, model.output_usd_per_mtok or 0
        return usage.input_tokens * per_input + usage.output_tokens * per_output
    # Behind a gateway, the name alone has to identify the model.
    provider = None if model.provider == "openai-compatible" else model.provider
    try:
        return float(calc_price(usage, model.name, provider_id=provider).total_price * MICRO)
    except (LookupError, ValueError):
        return 0
