"""What a model call costs: at the configured prices, else as its provider reports, else as genai-prices lists it."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from genai_prices import calc_price
from pydantic_ai.usage import RequestUsage

from superagent.config.schema import ModelSettings
from superagent.core.tickets.spend_caps import MICRO, Cost

SAMPLE_TOKENS = 1000  # few enough for the lowest tier of any price
# Claude's surcharges for writing to the cache, for five minutes and for an hour.
CACHE_WRITE, LONG_CACHE_WRITE = 1.25, 2


@dataclass(frozen=True)
class Listing:
    """A model's entry in genai-prices."""

    provider: str
    name: str
    context_tokens: int | None

    def micro_usd(self, usage: RequestUsage) -> float:
        return float(calc_price(usage, self.name, provider_id=self.provider).total_price * MICRO)

    def rate(self, *counts: str) -> float:
        sample: dict[str, Any] = dict.fromkeys(counts, SAMPLE_TOKENS)
        return self.micro_usd(RequestUsage(**sample)) / SAMPLE_TOKENS


@dataclass(frozen=True)
class Rates:
    """US dollars per million tokens, which is micro-dollars per token."""

    input: float
    cached_input: float
    cache_write: float
    output: float

    def micro_usd(self, usage: RequestUsage) -> float:
        read, written = usage.cache_read_tokens, usage.cache_write_tokens
        fresh = max(usage.input_tokens - read - written, 0) * self.input
        kept_long = usage.cache_write_1h_tokens * max(self.input * LONG_CACHE_WRITE - self.cache_write, 0)
        cached = read * self.cached_input + written * self.cache_write + kept_long
        return fresh + cached + usage.output_tokens * self.output


def cost_of(usage: RequestUsage, model: ModelSettings) -> Cost:
    """A model of unknown price costs only tokens."""
    return Cost(math.ceil(round(_micro_usd(usage, model), 6)), usage.input_tokens + usage.output_tokens)


def _micro_usd(usage: RequestUsage, model: ModelSettings) -> float:
    if not model.has_price:
        if usage.cost is not None:
            return float(usage.cost * MICRO)
        if listed := listing_of(model):
            with suppress(ValueError):  # the provider's counts do not add up
                return listed.micro_usd(usage)  # which knows the dearer tiers of a long prompt
    rates = rates_of(model)
    return rates.micro_usd(usage) if rates else 0


def worst_cost(input_tokens: int, output_tokens: int, model: ModelSettings, *, long_cache: bool = False) -> Cost:
    """Returns the cost if the cache misses and the whole prompt is written to it, which nothing can rule out."""
    plain = RequestUsage(input_tokens=input_tokens, output_tokens=output_tokens)
    written = plain + RequestUsage(cache_write_tokens=input_tokens, cache_write_1h_tokens=input_tokens * long_cache)
    return max(cost_of(plain, model), cost_of(written, model), key=lambda cost: cost.micro_usd)


def is_priced(model: ModelSettings) -> bool:
    """Whether both input and output have a price, so that the caps on money hold."""
    is_typed = None not in (model.input_usd_per_mtok, model.output_usd_per_mtok)
    return is_typed or model.provider == "ollama" or bool(listing_of(model))


def rates_of(model: ModelSettings) -> Rates | None:
    """Returns the configured prices, completed by the listed ones. Returns None for a model of unknown price."""
    if not (listed := listing_of(model)):
        if not model.has_price and model.provider != "ollama":
            return None
        per_input = model.input_usd_per_mtok or 0
        known = Rates(per_input, per_input, per_input * CACHE_WRITE, 0)
    else:
        cached, written = (listed.rate("input_tokens", each) for each in ("cache_read_tokens", "cache_write_tokens"))
        known = Rates(listed.rate("input_tokens"), cached, written, listed.rate("output_tokens"))
    per_input = _either(model.input_usd_per_mtok, known.input)

    def scaled(rate: float) -> float:
        return per_input * rate / known.input if known.input else per_input

    cached = _either(model.cached_input_usd_per_mtok, scaled(known.cached_input))
    return Rates(per_input, cached, scaled(known.cache_write), _either(model.output_usd_per_mtok, known.output))


def listing_of(model: ModelSettings) -> Listing | None:
    return None if model.provider == "ollama" else _listing(model.provider, model.name, model.base_url)


@cache
def _listing(provider: str, name: str, address: str) -> Listing | None:
    """Behind a gateway the name alone has to identify the model. OpenRouter lists most as `vendor/model:variant`."""
    plain = name.removeprefix("openrouter/").partition(":")[0] if "/" in name else name
    ways: list[tuple[str, dict[str, Any]]] = [(name, {"provider_api_url": address})] if address else []
    if provider != "openai-compatible":
        ways.append((name, {"provider_id": "moonshotai" if provider == "moonshot" else provider}))
    if "/" in name:
        ways += [(each, {"provider_id": "openrouter"}) for each in (name, plain)]
    for model, where in [*ways, (plain.rpartition("/")[2], {})]:
        with suppress(LookupError, ValueError):
            found = calc_price(RequestUsage(), model, **where)
            return Listing(found.provider.id, model, found.model.context_window)
    return None


def _either(configured: float | None, listed: float) -> float:
    return listed if configured is None else configured
