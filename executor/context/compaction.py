"""Keeping a long history within the model's context: a summary takes the place of its older part."""

from collections.abc import Iterator, Sequence

from pydantic_ai import ModelMessage, ModelRequest
from pydantic_ai.messages import TextPart, ToolCallPart, ToolReturnPart, UserPromptPart

from executor.context.lesson_feed import without_lessons
from executor.llm.context_size import BYTES_PER_TOKEN, size_of, words_of
from executor.llm.metered_calls import Llm
from executor.llm.prompt import Prompt
from executor.llm.retry import ask
from prompts.assembly import part
from superagent.config.text import head_and_tail

# Shares of the context. A quarter of it is usually the answer's.
FULL = 0.7
KEPT = 0.15
WORTH_SUMMARISING = 0.1
REPEATED = 0.25  # for each of the texts that a summary repeats word for word
LONGEST_QUOTED_PART = 6_000
NO_SUMMARY = "There is none. Look at the clone and its git log to see where the work stands."


def is_due(prompt: Prompt, llm: Llm) -> bool:
    """Whether to summarise before this prompt."""
    messages, context_tokens = prompt.messages, llm.context_tokens
    if not prompt.has_steps:
        return False
    tokens = max(prompt.size // BYTES_PER_TOKEN, prompt.tokens(llm.connection.settings.name).likely)
    if tokens < min(context_tokens * FULL, context_tokens - llm.most_output):
        return False
    older = messages[1 : count_older(messages, context_tokens)]
    return size_of(older) // BYTES_PER_TOKEN > context_tokens * WORTH_SUMMARISING


def repeated(text: str, context_tokens: int) -> str:
    return head_and_tail(text, int(context_tokens * REPEATED * BYTES_PER_TOKEN))


def count_older(messages: Sequence[ModelMessage], context_tokens: int) -> int:
    """Returns how many messages to summarise. The rest never starts with a result, so no result loses its call."""
    room, older = context_tokens * KEPT * BYTES_PER_TOKEN, len(messages)
    for index in range(len(messages) - 1, 1, -1):
        if (room := room - size_of([messages[index]])) < 0:
            break
        if not any(isinstance(each, ToolReturnPart) for each in messages[index].parts):
            older = index
    return older


def notes_on(messages: Sequence[ModelMessage], context_tokens: int, llm: Llm) -> str:
    """Ask the model for a summary. It gets one text and no tool, so any history fits and only words can come back."""
    room = context_tokens * 2  # in bytes: half of the context for most text
    first, *rest = ("\n".join(_quoted(message)) for message in messages)
    later = "\n".join(head_and_tail(text, LONGEST_QUOTED_PART) for text in rest)
    record = f"{head_and_tail(first, room // 4)}\n{head_and_tail(later, room * 3 // 4)}"
    answer = ask(llm, Prompt(part("compaction"), [ModelRequest.user_text_prompt(record)]))
    return f"Your own notes on the earlier work, which is no longer shown:\n{answer.text or NO_SUMMARY}"


def _quoted(message: ModelMessage) -> Iterator[str]:
    for each in message.parts:
        match each:
            case UserPromptPart():
                yield f"[host] {without_lessons(words_of(each))}"
            case TextPart():
                yield f"[you] {each.content}"
            case ToolCallPart():
                yield f"[you called {each.tool_name}] {each.args}"
            case ToolReturnPart():
                yield f"[result] {each.model_response_str()}"
