"""`openai:MODEL`: any service with OpenAI's embeddings API, through the official client."""

from __future__ import annotations

import hmac
import os
import platform
import weakref
from collections.abc import Iterator, Sequence

from .._errors import OptionError, needs
from .._size.units import Fit
from .._text.words import without_surrogates

PREFIX = "openai:"
_MOST_TEXTS = 2048  # in one request
_MOST_BYTES = 300_000  # the API takes so many tokens in one, and no token is shorter than a byte


class Service:
    def __init__(self, name: str) -> None:
        with needs("openai", "openai"):
            import openai
        try:
            self._client = openai.OpenAI()
        except openai.OpenAIError as error:
            raise OptionError(f"cannot use {PREFIX}{name}: {error}") from error
        self._name = name
        weakref.finalize(self, self._client.close)

    def encode(self, role: str, texts: Sequence[str]) -> list[list[float]]:
        vectors = []
        for request in _requests(texts):
            answer = self._client.embeddings.create(model=self._name, input=request)
            rows = sorted(answer.data, key=lambda row: row.index)
            if [row.index for row in rows] != list(range(len(request))):
                raise OptionError(f"{PREFIX}{self._name} did not give one vector for each text")
            vectors += [row.embedding for row in rows]
        return vectors

    def fit(self) -> Fit | None:
        """The API does not say how a model counts, and refuses a text that is too long."""
        return None


def _requests(texts: Sequence[str]) -> Iterator[list[str]]:
    request: list[str] = []
    size = 0
    for text in (without_surrogates(each) or " " for each in texts):  # it refuses an empty one
        size += (length := len(text.encode()))
        if request and (len(request) == _MOST_TEXTS or size > _MOST_BYTES):
            yield request
            request, size = [], length
        request.append(text)
    if request:
        yield request


def sealed(name: str) -> str:
    """The name as an index remembers it. Only this user, key and address give its seal."""
    secret = os.environ.get("OPENAI_API_KEY", "")
    facts = [name, os.environ.get("OPENAI_BASE_URL", ""), platform.node(), os.path.expanduser("~")]
    return f"{name}#{hmac.new(os.fsencode(secret), ascii(facts).encode(), 'sha256').hexdigest()}"


def unsealed(stored: str) -> str:
    """Raises for someone else's, so that a planted index sends no text to a service."""
    name = stored.rpartition("#")[0] or stored
    if stored != sealed(name):
        raise OptionError(
            f"the index names the service {name!r}, but was not set up by you with this key and "
            "address; give that as its `embed` again to send text there"
        )
    return name
