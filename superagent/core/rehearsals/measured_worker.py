"""What a rehearsal measures: one model, one Executor and one version of the prompts."""

import hashlib
import json
from dataclasses import dataclass
from typing import Self

from prompts import assembly, versions
from superagent.config import store
from superagent.config.schema import RepositorySettings


@dataclass(frozen=True)
class MeasuredWorker:
    model: str
    executor: str
    prompt_version: int
    worker_digest: str

    @classmethod
    def configured_for(cls, repository: RepositorySettings) -> Self | None:
        """Returns None if no model is configured."""
        stored, prompts = store.current(), versions.latest()
        if not (model := stored.models.for_role("rehearsal")):
            return None
        agent = stored.execution.agent_for(repository)
        command = [agent.acp_preset or "", *agent.acp_command] if agent else ["builtin"]
        skills = {name: each.text for name, each in versions.current().skills.items()}
        texts = [assembly.agent_instructions(), assembly.part("delegate"), assembly.part("compaction"), skills]
        facts = [model.model_dump(include={"provider", "name", "context_tokens", "max_output_tokens"}), command, texts]
        digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
        executor = next(filter(None, command), "acp")
        return cls(f"{model.provider}:{model.name}", executor, prompts.number if prompts else 0, digest)
