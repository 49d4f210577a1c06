"""Questions to a model at an OpenAI-compatible endpoint that the user named.

A thesis says where questions go, and only the environment says which key goes there. So a stranger's
thesis cannot have a key, or any other variable, sent to an endpoint of its own.
"""

import os
import re
from collections.abc import Mapping
from typing import Any, Self
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from crucible.base.errors import InputError, missing_extra
from crucible.model.judge import Reply, check_endpoint

KEYS_VARIABLE = "CRUCIBLE_API_KEYS"
MAX_REPLY = 1_000_000

_OPENAI = "https://api.openai.com/v1"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_SENT_HEADERS = frozenset({"content-length", "content-type", "host"})
_FINISHED = (None, "", "stop", "eos", "eos_token", "end_turn", "stop_sequence")
# Servers echo a key whole, or its two ends around a mask. Shorter pieces occur in ordinary text.
_KEY_PIECE = 8


class ModelError(InputError):
    """No reply came. The message is crucible's own and may be sealed; `detail` is for the terminal."""

    def __init__(self, problem: str, detail: str = "", *, lasting: bool = False) -> None:
        super().__init__(f"{problem} It said: {detail}" if detail else problem)
        self.problem = problem
        self.detail = detail
        self.lasting = lasting
        """Whether every other question would fail in the same way."""


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(Struct):
    choices: tuple[_Choice]
    model: str | None = None


class Model:
    """One model at one endpoint. Threads may share it. Use it in a `with` block."""

    def __init__(
        self,
        name: str,
        endpoint: str,
        *,
        options: Mapping[str, Any] | None = None,
        timeout: float = 120.0,
        retries: int = 3,
    ) -> None:
        check_endpoint(endpoint)
        try:
            import openai
        except ImportError:
            raise missing_extra("judge", "Asking a model") from None
        self.name = name
        self.endpoint = endpoint
        self._options = {"temperature": 0} if options is None else dict(options)
        self._timeout = timeout
        self._key = key_for(endpoint)
        transport = openai.DefaultHttpxClient(
            follow_redirects=False,
            # What is meant for this machine must not leave it by way of a proxy.
            trust_env=urlsplit(endpoint).hostname not in _LOOPBACK,
            event_hooks={"request": [self._set_headers]},
        )
        self._client = openai.OpenAI(
            base_url=endpoint, api_key="unused", timeout=timeout, max_retries=retries, http_client=transport
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def ask(self, system: str, user: str) -> Reply:
        """Raises ModelError once the retries of a 429, a 5xx, a timeout or a lost connection are spent."""
        import openai

        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        body = self._options | {"model": self.name, "messages": messages}
        try:
            # The package's own types accept any shape, so the bytes are checked here.
            answer = self._client.post("/chat/completions", body=body, cast_to=bytes)
            completion = msgspec.json.decode(answer, type=_Completion)
        except openai.APIStatusError as error:
            raise self._refusal(error.status_code, error.response.text) from None
        except openai.APITimeoutError:
            problem = f"{self.endpoint} gave no reply within {self._timeout:g} s. Allow it more time."
            raise ModelError(problem) from None
        except openai.APIError:
            raise ModelError(f"{self.endpoint} cannot be reached. Check that the server is up.") from None
        except (ValueError, RecursionError):
            problem = f"{self.endpoint} did not answer with a chat completion. Check the address."
            raise ModelError(problem) from None
        (choice,) = completion.choices
        text = choice.message.content or ""
        cut_off = choice.finish_reason not in _FINISHED or len(text) > MAX_REPLY
        return Reply(self._scrubbed(text[:MAX_REPLY]), cut_off, self._scrubbed(completion.model or "")[:200])

    def _set_headers(self, request: Any) -> None:
        # The openai package adds headers from OPENAI_* variables, which are not meant for any endpoint.
        for header in set(request.headers) - _SENT_HEADERS:
            del request.headers[header]
        request.headers.update({"accept": "application/json", "user-agent": "crucible"})
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def _refusal(self, status: int, body: str) -> ModelError:
        if status in (401, 403) and not self._key:
            mend = f"No key was sent. To send one, set {KEYS_VARIABLE}=VARIABLE={self.endpoint}"
        elif status in (401, 403):
            mend = "Check the key"
        elif status == 404 or status < 400:
            mend = "Check the model's name and the address, which often ends in /v1"
        elif status == 429:
            mend = "Ask fewer questions at a time, or check the quota"
        else:
            mend = "Try again later" if status >= 500 else "Check the options and the length of the text"
        detail = "".join(c if c.isprintable() else " " for c in self._scrubbed(body[:10_000])[:300]).strip()
        lasting = status in (401, 404) or status < 400
        return ModelError(f"{self.endpoint} answered HTTP {status}. {mend}.", detail, lasting=lasting)

    def _scrubbed(self, text: str) -> str:
        key = self._key
        if len(key) < _KEY_PIECE:
            # Local servers take keys such as "1" or "none", and blanking those would alter scores.
            return text.replace(f"Bearer {key}", "Bearer [key]") if key else text
        pieces = {key[start : start + _KEY_PIECE] for start in range(len(key) - _KEY_PIECE + 1)}
        any_piece = "|".join(map(re.escape, pieces))
        return re.sub(rf"(?:{any_piece})[{re.escape(key)}*]*", "[key]", text)


def model_from(spec: str) -> Model:
    """The model that NAME@URL names."""
    return Model(*split_model_spec(spec))


def split_model_spec(spec: str) -> tuple[str, str]:
    if not (match := re.fullmatch(r"(.+?)@(https?://.*)", spec, re.IGNORECASE)):
        raise InputError("Name a model as NAME@URL, such as llama3.2@http://localhost:11434/v1.")
    try:
        check_endpoint(match[2])
    except ValueError as error:
        raise InputError(f"The model {match[1]!r}: {error}.") from None
    return match[1], match[2]


def key_for(endpoint: str) -> str:
    """The key that the environment ties to exactly this endpoint, or nothing."""
    for entry in os.environ.get(KEYS_VARIABLE, "").replace(",", " ").split():
        variable, _, address = entry.partition("=")
        if not variable.isidentifier() or not address.startswith(("http://", "https://")):
            raise InputError(f"{KEYS_VARIABLE} must list VARIABLE=URL pairs, and no key itself. Mend it.")
        if address.rstrip("/") == endpoint.rstrip("/"):
            if key := _key_in(variable):
                return key
            # The name stays out of the message, in case a key was written in its place.
            raise InputError(f"The variable that {KEYS_VARIABLE} names for {endpoint} is empty. Set it.")
    if (os.environ.get("OPENAI_BASE_URL") or _OPENAI).rstrip("/") == endpoint.rstrip("/"):
        return _key_in("OPENAI_API_KEY")
    return ""


def _key_in(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise InputError(f"{variable} holds a space or another character that no key has. Set it again.")
    return key
