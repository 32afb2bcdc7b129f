"""Getting replies from a server that speaks OpenAI's chat protocol, each once."""

import os
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from lexboard.systems.builtin.llm.chat import Reply
from lexboard.systems.engine.cache import Cached
from lexboard.systems.engine.fingerprints import digest
from lexboard.systems.engine.runtime import Runtime
from lexboard.systems.errors import LexboardError

_TIMEOUT_SECONDS = 300
_OPENAI_HOST = "api.openai.com"
_SHORTEST_SECRET = 8
_FILTERED = re.compile(r"content_filter|content_policy_violation")
_SCHEMA = {
    "type": "object",
    "properties": {"words": {"type": "array", "items": {"type": "string"}}},
    "required": ["words"],
    "additionalProperties": False,
}
_FORMAT = {
    "type": "json_schema",
    "json_schema": {"name": "substitutes", "strict": True, "schema": _SCHEMA},
}


@dataclass(frozen=True)
class Endpoint:
    """A server, a model on it, and how it is asked. These are all that a reply depends on."""

    url: str
    model: str
    max_tokens: int
    temperature: float | None
    structured: bool

    def ask(
        self, prompts: Sequence[str], runtime: Runtime, concurrency: int, retries: int
    ) -> list[Reply]:
        """Each reply is stored as it arrives, so that a failure or a stop wastes no other."""

        def store(missing: dict[str, str]) -> None:
            client = runtime.load("client", (self, retries), lambda: _Client(self, retries))
            with ThreadPoolExecutor(concurrency) as pool:
                keys = {pool.submit(client.timed, text): key for key, text in missing.items()}
                try:
                    for future in as_completed(keys):
                        runtime.cache.put({keys[future]: future.result()})
                        del keys[future]
                finally:
                    pool.shutdown(cancel_futures=True)
                    arrived = (f for f in keys if not (f.cancelled() or f.exception()))
                    runtime.cache.put({keys[future]: future.result() for future in arrived})

        # Stored replies were paid for, so a field enters their keys only if it is not as it was.
        request = {name: v for name, v in vars(self).items() if (name, v) != ("structured", True)}
        keys = [digest(request, prompt) for prompt in prompts]
        return [Reply(*fields) for fields in runtime.recall(keys, prompts, store)]


@dataclass(frozen=True)
class _Dialect:
    """What servers differ in. The protocol has no way to ask, so it is learnt from refusals."""

    limit: str
    is_structured: bool

    def after(self, status: int, complaint: str) -> "_Dialect | None":
        """What to try next, if this error may be the dialect's fault."""
        if self.limit == "max_tokens" and "max_completion_tokens" in complaint:
            return replace(self, limit="max_completion_tokens")
        is_blamed = re.search("response_format|json_schema|grammar", complaint)
        if self.is_structured and (status in (400, 422) or is_blamed):
            return replace(self, is_structured=False)
        return None


class _Client:
    def __init__(self, endpoint: Endpoint, retries: int) -> None:
        from openai import OpenAI

        address = urlsplit(endpoint.url)
        query = dict(parse_qsl(address.query))
        is_openai = address.hostname == _OPENAI_HOST
        # OPENAI_API_KEY goes only where it is meant for, not to any endpoint that is named.
        is_meant = is_openai or endpoint.url == os.environ.get("OPENAI_BASE_URL")
        general = os.environ.get("OPENAI_API_KEY", "") if is_meant else ""
        key = (os.environ.get("LEXBOARD_API_KEY") or general).strip()
        secrets = [key, address.password or "", *(query[n] for n in query.keys() - {"api-version"})]
        self._secrets = [secret for secret in secrets if len(secret) >= _SHORTEST_SECRET]
        self._endpoint = endpoint
        limit = "max_completion_tokens" if is_openai else "max_tokens"
        self._dialect = _Dialect(limit, endpoint.structured)
        path = address.path.rstrip("/").removesuffix("/chat/completions")
        # The client retries with exponential back-off, and honours Retry-After.
        self._openai = OpenAI(
            base_url=address._replace(path=path, query="").geturl(),
            default_query=query,
            # Azure, whose addresses carry a version, takes its keys in a header of its own.
            default_headers={"api-key": key} if key and "api-version" in query else None,
            api_key=key or "none",
            max_retries=retries,
            timeout=_TIMEOUT_SECONDS,
        )

    def timed(self, prompt: str) -> Cached:
        started = time.perf_counter()
        try:
            reply = self._reply(prompt, self._dialect)
        except Exception as error:
            # Servers echo a wrong key, so neither their words nor the cause are passed on as is.
            reason = self._without_secrets(f"{type(error).__name__}: {error}")[:300]
            advice = "A key, if it needs one, goes in LEXBOARD_API_KEY."
            if "temperature" in reason:
                advice = "To send no temperature, pass --set temperature=none."
            raise LexboardError(
                f"A request to the endpoint failed ({reason}). The replies so far are kept. "
                + advice
            ) from None
        return Cached(reply, {"requests": time.perf_counter() - started}, ["an endpoint"])

    def _reply(self, prompt: str, dialect: _Dialect) -> Reply:
        from openai import APIStatusError

        endpoint = self._endpoint
        options: dict[str, Any] = {dialect.limit: endpoint.max_tokens}
        if endpoint.temperature is not None:
            options["temperature"] = endpoint.temperature
        if dialect.is_structured:
            options["response_format"] = _FORMAT
        try:
            response = self._openai.chat.completions.create(
                model=endpoint.model, messages=[{"role": "user", "content": prompt}], **options
            )
        except APIStatusError as error:
            status, complaint = error.status_code, str(error.body)
            if status == 400 and _FILTERED.search(complaint):
                return Reply("", False, 0, 0, is_refused=True)
            if other := dialect.after(status, complaint):
                return self._reply(prompt, other)
            raise
        self._dialect = dialect
        return self._read(response)

    def _read(self, response: Any) -> Reply:
        if not getattr(response, "choices", None):
            raise ValueError("the response holds no reply")
        choice, usage = response.choices[0], response.usage
        # The library does not check what servers send, so the fields are read as plain data.
        message = choice.to_dict(warnings=False).get("message") or {}
        text = message.get("content") or ""
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part.get("type") == "text")
        is_cut_off = choice.finish_reason == "length"
        is_refused = bool(message.get("refusal")) or choice.finish_reason == "content_filter"
        has_said = any(map(message.get, ("content", "reasoning", "reasoning_content")))
        if not (has_said or is_cut_off or is_refused):
            raise ValueError("the reply is empty")
        tokens = (usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else (0, 0)
        return Reply(self._without_secrets(text), is_cut_off, *tokens, is_refused)

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "(key)")
        return text
