"""One request in the OpenAI-compatible chat protocol."""

import json
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec
from django.conf import settings

from annotate.learning.language_model.faults import Fault

_MOST_BYTES = 2**20
_BY_STATUS = {401: "key", 403: "key", 404: "address", 405: "address", 408: "silent", 429: "rate"}
_OF_THE_REQUEST = (400, 413, 422)
_ERROR_NAME = re.compile(r"[a-z]+(_[a-z]+){1,5}")


@dataclass(frozen=True)
class Prompt:
    instructions: str
    # People's texts. They travel as JSON, apart from the instructions.
    content: dict[str, Any]
    # The JSON Schema of the reply. A server may ignore it, so replies are checked all the same.
    schema: dict[str, Any]
    most_tokens: int = 300


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    total_tokens: int | None = None


class Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None

    @property
    def tokens(self) -> int:
        return min(max((self.usage and self.usage.total_tokens) or 0, 0), 10**7)

    def as_object(self) -> dict[str, Any]:
        """Models put reasoning, a greeting or a code fence around it."""
        choice = self.choices[0]
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise Fault("declined")
        said = (choice.message.content or "").rpartition("</think>")[2]
        try:
            return dict(json.JSONDecoder().raw_decode(said, said.index("{"))[0])
        except (ValueError, RecursionError):
            raise Fault("cut_off" if choice.finish_reason == "length" else "nonsense") from None


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def complete(prompt: Prompt) -> Completion:
    """Raises `Fault`. Only `gate` calls this, after its checks."""
    status, retry_after, content = _post(_body(prompt))
    if status != 200:
        other = "rejected" if status in _OF_THE_REQUEST else "server"
        raise Fault(
            "address" if 300 <= status < 400 else _BY_STATUS.get(status, other),
            f"HTTP {status} {_error_name(content)}".strip(),
            seconds_to_wait=int(retry_after) if re.fullmatch(r"[0-9]{1,9}", retry_after) else 0,
        )
    with suppress(ValueError, RecursionError):
        if (completion := msgspec.json.decode(content, type=Completion)).choices:
            return completion
    raise Fault("protocol")


def _body(prompt: Prompt) -> dict[str, Any]:
    body = {
        "model": settings.LLM_MODEL,
        "messages": [
            {"role": "system", "content": prompt.instructions},
            {"role": "user", "content": as_json(prompt.content)},
        ],
        "temperature": 0,
        "max_tokens": prompt.most_tokens,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "answer", "strict": True, "schema": prompt.schema},
        },
        **settings.LLM_OPTIONS,
    }
    return {name: value for name, value in body.items() if value is not None}


def _post(body: dict[str, Any]) -> tuple[int, str, bytes]:
    """Redirects are not followed: the manager agreed to one address."""
    import httpx2  # Not at the top, since the web process never needs it.

    url, seconds = f"{settings.LLM_URL}/chat/completions", settings.LLM_TIMEOUT_SECONDS
    headers = {"Authorization": f"Bearer {settings.LLM_KEY}"} if settings.LLM_KEY else {}
    deadline, content = time.monotonic() + seconds, b""
    try:
        with httpx2.stream("POST", url, json=body, headers=headers, timeout=seconds) as response:
            for chunk in response.iter_bytes():
                content += chunk
                # The client's timeout starts again with each byte that arrives.
                if time.monotonic() > deadline:
                    raise Fault("silent", f"{seconds:g} s")
                if len(content) > _MOST_BYTES:
                    raise Fault("protocol")
            return response.status_code, response.headers.get("Retry-After", ""), content
    except httpx2.TimeoutException:
        raise Fault("silent", f"{seconds:g} s") from None
    except httpx2.HTTPError as error:
        raise Fault("unreachable", type(error).__name__) from None


def _error_name(content: bytes) -> str:
    """Such as `context_length_exceeded`. The message beside it may quote the key or a text."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        error = json.loads(content)["error"]
        for name in map(str, (error.get("code"), error.get("type"))):
            has_key = settings.LLM_KEY and settings.LLM_KEY in name
            if len(name) <= 60 and _ERROR_NAME.fullmatch(name) and not has_key:
                return name
    return ""
