"""Asking Ollama for the size of its context. It refuses no prompt, and cuts a long one in silence."""

from contextlib import suppress

import httpx2
from pydantic import BaseModel, ValidationError

ASK_SECONDS = 5


class _Loaded(BaseModel):
    name: str
    context_length: int | None = None


class _Running(BaseModel):
    models: list[_Loaded]


async def loaded_context(http: httpx2.AsyncClient, base_url: str, name: str) -> int | None:
    """Returns the context with which the model is loaded. Returns 0 if it is not, and None if nobody says."""
    with suppress(httpx2.HTTPError, ValidationError):
        reply = await http.get(f"{base_url.rstrip('/').removesuffix('/v1')}/api/ps", timeout=ASK_SECONDS)
        for loaded in _Running.model_validate_json(reply.content).models:
            if loaded.name.lower() in {name.lower(), f"{name.lower()}:latest"}:
                return loaded.context_length
        return 0
    return None
