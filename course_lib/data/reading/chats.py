"""Chats and instructions, in each of their usual layouts, as lists of messages."""

from typing import Any, NamedTuple

_ROLES = {"human": "user", "gpt": "assistant"}  # ShareGPT's names
_REQUESTS = ("instruction", "prompt", "question", "input", "context")  # in the order of reading
_ANSWERS = ("output", "completion", "response", "answer")


class Message(NamedTuple):
    role: str  # such as "system", "user" or "assistant"
    content: str


def read_chat(record: object) -> list[Message]:
    """The messages in one record that have text. There are none if it is not a chat.

    A chat is a list of turns, alone or under "messages" or "conversations", or else an instruction
    or a prompt with its answer.
    """
    turns = record
    if isinstance(record, dict):
        listed = record.get("messages") or record.get("conversations") or record.get("conversation")
        turns = listed or _instruction_turns(record) or [record]
    if not isinstance(turns, list):
        return []

    messages = []
    for turn in turns:
        if isinstance(turn, dict):
            role = str(turn.get("role") or turn.get("from") or "").lower()
            content = _text_of(turn.get("content") or turn.get("value"))
            if role and content:
                messages.append(Message(_ROLES.get(role, role), content))
    return messages


def _instruction_turns(record: dict[str, Any]) -> list[Any]:
    """A request and its answer as turns, or [] if the record does not have both."""
    requests = [record[key] for key in _REQUESTS if record.get(key)]
    answers = [record[key] for key in _ANSWERS if record.get(key)]
    if not (requests and answers):
        return []
    if isinstance(requests[0], list) and isinstance(answers[0], list):  # both are turns already
        return requests[0] + answers[0]
    return [
        {"role": "system", "content": record.get("system")},
        {"role": "user", "content": requests},
        {"role": "assistant", "content": answers[0]},
    ]


def _text_of(content: object) -> str:
    """A message's content is one text, or a list of parts, of which some may be images."""
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
    return "\n".join(text for text in texts if isinstance(text, str))
