"""Getting an instruction model's replies, each once."""

import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from lexboard.systems.engine.cache import Cached
from lexboard.systems.engine.fingerprints import digest
from lexboard.systems.engine.runtime import Runtime, Stage
from lexboard.systems.errors import LexboardError
from lexboard.systems.models.choice import Model

if TYPE_CHECKING:
    from openai import OpenAI

_TIMEOUT_SECONDS = 300
_LOCAL_BATCH = 8
_OPENAI_HOST = "api.openai.com"


class Reply(NamedTuple):
    text: str
    is_cut_off: bool
    prompt_tokens: int
    completion_tokens: int


@dataclass(frozen=True)
class LocalChat(Stage[str, Reply]):
    """A transformers model in this process, decoded greedily."""

    name = "generation"

    model: Model
    max_tokens: int

    def ask(self, prompts: Sequence[str], runtime: Runtime) -> list[Reply]:
        batches = (prompts[at : at + _LOCAL_BATCH] for at in range(0, len(prompts), _LOCAL_BATCH))
        return [Reply(*fields) for batch in batches for fields in runtime.run(self, batch)]

    def compute(self, items: Sequence[str], runtime: Runtime) -> list[Reply]:
        from lexboard.systems.models.chat import ChatModel

        model = runtime.load("chat", self.model, lambda: ChatModel(self.model, runtime.execution))
        return [Reply(*fields) for fields in model.reply(items, self.max_tokens)]


@dataclass(frozen=True)
class Endpoint:
    """A server that speaks OpenAI's chat protocol. These fields are all that a reply depends on."""

    url: str
    model: str
    max_tokens: int
    temperature: float | None

    def ask(
        self, prompts: Sequence[str], runtime: Runtime, concurrency: int, retries: int
    ) -> list[Reply]:
        """Each reply is stored as it arrives, so that a failure or a stop wastes no other."""

        def store(missing: dict[str, str]) -> None:
            client = runtime.load("client", (self.url, retries), lambda: self._client(retries))
            with ThreadPoolExecutor(concurrency) as pool:
                keys = {
                    pool.submit(self._timed, client, text): key for key, text in missing.items()
                }
                try:
                    for future in as_completed(keys):
                        runtime.cache.put({keys[future]: future.result()})
                        del keys[future]
                finally:
                    pool.shutdown(cancel_futures=True)
                    arrived = (f for f in keys if not (f.cancelled() or f.exception()))
                    runtime.cache.put({keys[future]: future.result() for future in arrived})

        keys = [digest(self, prompt) for prompt in prompts]
        return [Reply(*fields) for fields in runtime.recall(keys, prompts, store)]

    @property
    def _is_openai(self) -> bool:
        return urlsplit(self.url).hostname == _OPENAI_HOST

    def _key(self) -> str:
        """OPENAI_API_KEY goes only where it is meant for, not to any endpoint that is named."""
        is_meant = self._is_openai or self.url == os.environ.get("OPENAI_BASE_URL")
        general = os.environ.get("OPENAI_API_KEY", "") if is_meant else ""
        return (os.environ.get("LEXBOARD_API_KEY") or general).strip()

    def _client(self, retries: int) -> "OpenAI":
        from openai import OpenAI

        # The client retries with exponential back-off, and honours Retry-After.
        key = self._key() or "none"
        return OpenAI(base_url=self.url, api_key=key, max_retries=retries, timeout=_TIMEOUT_SECONDS)

    def _timed(self, client: "OpenAI", prompt: str) -> Cached:
        started = time.perf_counter()
        try:
            reply = self._request(client, prompt)
        except Exception as error:
            # Servers echo a wrong key, so neither their words nor the cause are passed on as is.
            reason = self._without_key(f"{type(error).__name__}: {error}")[:300]
            raise LexboardError(
                f"A request to the endpoint failed ({reason}). The replies so far are kept. "
                "A key, if it needs one, goes in LEXBOARD_API_KEY."
            ) from None
        return Cached(reply, {"requests": time.perf_counter() - started}, ["an endpoint"])

    def _request(self, client: "OpenAI", prompt: str) -> Reply:
        options: dict[str, Any] = {
            "max_completion_tokens" if self._is_openai else "max_tokens": self.max_tokens
        }
        if self.temperature is not None:
            options["temperature"] = self.temperature
        response = client.chat.completions.create(
            model=self.model, messages=[{"role": "user", "content": prompt}], **options
        )
        if not getattr(response, "choices", None):
            raise ValueError("the response holds no reply")
        choice, usage = response.choices[0], response.usage
        is_cut_off = choice.finish_reason == "length"
        is_refused = choice.message.refusal or choice.finish_reason == "content_filter"
        if not (choice.message.content or is_cut_off or is_refused):
            raise ValueError("the reply is empty")
        tokens = (usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else (0, 0)
        return Reply(self._without_key(choice.message.content or ""), is_cut_off, *tokens)

    def _without_key(self, text: str) -> str:
        key = self._key()
        return text.replace(key, "(key)") if len(key) >= 8 else text
