"""One request to a model, and how many tokens it has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pydantic_ai import ModelMessage, ModelResponse
from pydantic_ai.messages import InstructionPart
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from executor.llm.context_size import BYTES_AROUND_A_PART, BYTES_PER_TOKEN, size_of, without_images
from executor.llm.limits import Limits
from executor.llm.message_order import taking_turns

COUNTED_KEY = "counted"  # a key of an answer's metadata: which prompt the provider's count in that answer is of
# No text has more tokens than bytes, and a step's new text can come near that. A long text has half as many at most.
DENSE_BYTES = 64_000


@dataclass(frozen=True)
class TokenCount:
    """A request's tokens: the provider's own count of its start, and the size of what has been added since."""

    counted: int = 0
    new_bytes: int = 0
    prose_bytes: int = 0  # instructions and tools that the provider has not counted

    @property
    def likely(self) -> int:
        return self.counted + (self.new_bytes + self.prose_bytes) // BYTES_PER_TOKEN

    @property
    def most(self) -> int:
        dense = min(self.new_bytes, DENSE_BYTES)
        return self.counted + dense + (self.new_bytes - dense + self.prose_bytes) // 2


@dataclass(frozen=True)
class Prompt:
    instructions: str
    messages: Sequence[ModelMessage]
    tools: Sequence[ToolDefinition] = ()
    answer_with: ToolDefinition | None = None
    most_output: int | None = None  # in tokens, if fewer than the role's limit will do

    def parameters(self, limits: Limits) -> ModelRequestParameters:
        return ModelRequestParameters(
            instruction_parts=[InstructionPart(content=self.instructions)],
            function_tools=list(self.tools),
            output_mode="tool" if self.answer_with else "text",
            output_tools=[self.answer_with] if self.answer_with else [],
            allow_text_output=self.answer_with is None or not limits.can_force_tool,
        )

    def fitted_to(self, limits: Limits) -> Sequence[ModelMessage]:
        """Returns the messages as a model with these limits takes them."""
        messages = self.messages if limits.sees_images else without_images(self.messages)
        return messages if limits.takes_any_order else taking_turns(messages)

    @property
    def size(self) -> int:
        """The prompt's size in bytes of text."""
        return self._fixed_size + sum(self._sizes)

    @property
    def has_steps(self) -> bool:
        return any(isinstance(each, ModelResponse) for each in self.messages)

    def tokens(self, model: str) -> TokenCount:
        """Count from the latest answer, if this model gave it to the very messages that come before it."""
        for index in reversed(range(len(self.messages))):
            if isinstance(answer := self.messages[index], ModelResponse):
                match (answer.metadata or {}).get(COUNTED_KEY):
                    case [name, size, fixed_size] if (name, size) == (model, sum(self._sizes[:index])):
                        added = sum(self._sizes[index + 1 :]) + len(answer.parts) * BYTES_AROUND_A_PART
                        changed = 0 if fixed_size == self._fixed_size else self._fixed_size
                        return TokenCount(answer.usage.input_tokens + answer.usage.output_tokens, added, changed)
                break
        return TokenCount(0, sum(self._sizes), self._fixed_size)

    def noted_in(self, answer: ModelResponse, model: str) -> ModelResponse:
        """Returns the answer with a note that its count is of this prompt. The note is stored with the history."""
        note = {COUNTED_KEY: [model, sum(self._sizes), self._fixed_size]}
        return replace(answer, metadata=(answer.metadata or {}) | note) if answer.usage.input_tokens else answer

    @cached_property
    def _sizes(self) -> list[int]:
        return [size_of([each]) for each in self.messages]

    @cached_property
    def _fixed_size(self) -> int:
        tools = [*self.tools, *filter(None, [self.answer_with])]
        described = [(each.name, each.description, each.parameters_json_schema) for each in tools]
        return len(f"{self.instructions}{described}".encode()) + (len(tools) + 1) * BYTES_AROUND_A_PART
