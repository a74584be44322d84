"""The preset for DeepSeek Harness."""

import json
import os
import shutil
import sys
from functools import partial
from pathlib import Path

from executor.acp.failures import AgentMissing
from executor.acp.program.launch import Launch, ModelOffer, Program
from executor.sandbox.layout import Layout
from superagent.config.schema import Execution

REQUIREMENT = "deepseek-harness-sdk==0.2.1rc2"
# The package's `dsh` is a Python script that starts this, so the sandbox needs to see no Python environment.
RUNTIME = "lib/python*/site-packages/deepseek_harness_runtime/runtime/deepseek-harness-sdk-runtime-linux-*64"

TELEMETRY = ("session-telemetry-otel",)
UPLOADS = ("session-log-deepseek", "plugin-package-inventory-deepseek")
WEB = ("tool-web", "web-search-deepseek", "web-deepseek-api", "web-fetch-http")
# It would read AGENTS.md from the clone, where a pull request's author can change it. The host gives it its own copy.
NOTES = ("agent-instructions",)
ROUTE, KEY_VARIABLE = "superagent", "SUPERAGENT_GATEWAY_TOKEN"
APIS = {"chat": "openai-completions", "responses": "openai-responses", "messages": "anthropic-messages"}


def find(execution: Execution) -> Program:
    places = [*(str(path / "bin") for path in (*execution.read_only_paths, Path(sys.prefix))), *os.get_exec_path()]
    if not (found := shutil.which("dsh", path=os.pathsep.join(places))):
        raise AgentMissing(
            f"There is no `dsh`. Install {REQUIREMENT} in a virtual environment on the executor's machine, "
            "and add that environment to execution.read_only_paths."
        )
    if runtime := next(Path(found).resolve().parents[1].glob(RUNTIME), None):
        return Program(partial(_launch, str(runtime)), shown=[runtime.parent])
    return Program(partial(_launch, found))


def _launch(program: str, offer: ModelOffer, layout: Layout) -> Launch:
    patch = layout.exchange / "dsh.json"
    variables = {
        "DSH_HOME": str(layout.home / ".dsh"),
        "DSH_PERMISSION_MODE": "danger-full-access",  # its own sandbox is not needed inside ours
        KEY_VARIABLE: offer.token,
    }
    return Launch([program, "--profile", "acp", "--patch", str(patch)], variables, {patch: json.dumps(_patch(offer))})


def _patch(offer: ModelOffer) -> list[dict[str, object]]:
    chosen = {"provider": ROUTE, "model": offer.name}
    return [
        *({"id": plugin, "disabled": True} for plugin in (*TELEMETRY, *UPLOADS, *WEB, *NOTES)),
        {"id": "llm-pi-ai", "config": {"providers": {ROUTE: _route(offer)}}},
        {"id": "agent-default-model", "config": chosen},
        {"id": "acp", "config": chosen},
    ]


def _route(offer: ModelOffer) -> dict[str, object]:
    model: dict[str, object] = {"id": offer.name, "contextWindow": offer.context_tokens, "maxTokens": offer.most_output}
    if offer.provider in {"openai", "anthropic"}:
        model["input"] = ["text", "image"]
    return {
        "api": APIS[offer.wire],
        "baseURL": offer.url if offer.wire == "messages" else f"{offer.url}/v1",
        "apiKeyEnv": KEY_VARIABLE,
        "models": [model],
    }
