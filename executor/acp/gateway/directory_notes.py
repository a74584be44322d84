"""Giving an outside agent's model a directory's own instructions, though the agent works with tools of its own.

The protocol cannot add to a running prompt, but every request shows the model's earlier tool calls. So the gateway puts
the instructions after the result of the first call in that directory. They are in the same place in each later request,
which keeps the provider's cache, until the agent's compaction drops that call. Its sub-agents get them the same way.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from executor.acp.gateway.rewrite_request import ModelCall
from executor.environment.instructions.directory_notes import DirectoryNotes, as_many_as_fit


def with_directory_notes(notes: DirectoryNotes, call: ModelCall) -> ModelCall:
    if not notes.are_any:
        return call
    body = json.loads(call.body)
    if not isinstance(messages := body.get(call.wire.conversation), list):
        return call
    amended: list[object] = []
    given: set[str] = set()
    due: list[str] = []
    for message, following in zip(messages, [*messages[1:], None], strict=False):
        due += [text for arguments in calls_in(message) for text in notes.for_call(arguments)]
        # Nothing may come between the results of calls that were made together.
        if due and is_result(message) and not is_result(following):
            texts, due = as_many_as_fit(due, known=given), []
            given.update(texts)
            amended += followed_by(message, texts)
        else:
            amended.append(message)
    return with_messages(call, body, amended) if given else call


def with_messages(call: ModelCall, body: dict[str, object], messages: list[object]) -> ModelCall:
    text = json.dumps(body | {call.wire.conversation: messages}, ensure_ascii=False, separators=(",", ":"))
    return replace(call, body=text, size=call.size + len(text.encode()) - len(call.body.encode()))


def calls_in(item: object) -> Iterator[object]:
    """Yields the arguments of each tool call in a message of any of the three formats."""
    match item:
        case {"role": "assistant", "tool_calls": [*parts]} | {"role": "assistant", "content": [*parts]}:
            for part in parts:
                yield from calls_in(part)
        case {"function": {"arguments": arguments}} | {"type": "function_call", "arguments": arguments}:
            yield arguments
        case {"custom": {"input": arguments}} | {"type": "tool_use" | "custom_tool_call", "input": arguments}:
            yield arguments


def is_result(item: object) -> bool:
    match item:
        case {"role": "tool"} | {"type": "function_call_output" | "custom_tool_call_output"}:
            return True
        case {"role": "user", "content": [{"type": "tool_result"}, *_]}:
            return True
    return False


def followed_by(result: object, texts: Sequence[str]) -> list[object]:
    match result:
        # Anthropic's results are a user's message already.
        case {"role": "user", "content": [*blocks], **rest} if is_result(result):
            return [{"role": "user", "content": [*blocks, *({"type": "text", "text": each} for each in texts)], **rest}]
    return [result, *({"role": "user", "content": each} for each in texts)]
