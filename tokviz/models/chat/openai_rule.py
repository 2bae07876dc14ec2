"""Takes a chat request, and estimates its tokens by OpenAI's rule, as its format is private."""

from collections.abc import Sequence

from tokviz.models.chat.formats import IdFormat
from tokviz.models.chat.request import Request
from tokviz.tokenizers.engine import Engine
from tokviz.tokenizers.spans import Spans
from tokviz.tokenizers.workings import Workings

# These stand for the tokens that the rule adds, whose ids are private. They are never shown.
_START, _SEPARATOR, _END, _NAME = -1, -2, -3, -4
_STAND_INS = {_START: "⟨start⟩", _SEPARATOR: "⟨sep⟩", _END: "⟨end⟩", _NAME: "⟨name⟩"}


class _WithStandIns(Engine):
    def __init__(self, real: Engine) -> None:
        super().__init__(real.name, real.algorithm, real.vocab_size)
        self._real = real
        self.specials = {**real.specials, **{text: i for i, text in _STAND_INS.items()}}

    def encode(self, text: str, data: bytes, *, parse_special: bool) -> Spans:
        return self._real.encode(text, data, parse_special=parse_special)

    def piece(self, token_id: int) -> str | None:
        return _STAND_INS.get(token_id) or self._real.piece(token_id)

    def surface(self, token_id: int) -> bytes:
        return _STAND_INS[token_id].encode() if token_id < 0 else self._real.surface(token_id)

    def _build_workings(self) -> Workings:
        return self._real.workings


class OpenAiRule(IdFormat):
    title = "OpenAI’s rule"
    source = (
        "An estimate by OpenAI’s published rule: the role and text, 3 tokens a message, "
        "1 a name and 3 to prime the reply."
    )
    is_estimate = True

    def __init__(self, engine: Engine) -> None:
        super().__init__(_WithStandIns(engine))
        self._real = engine

    def _ids(self, request: Request, generation: bool) -> list[int]:
        ids: list[int] = []
        for message in request.messages:
            ids += [_START, *self._plain([message.role])]
            if message.name:
                ids += [_NAME, *self._plain([message.name])]
            calls = [text for call in message.calls for text in (call.name, call.arguments)]
            ids += [*self._plain([message.call_id or ""]), _SEPARATOR]
            ids += [*self._plain([*message.parts, *calls]), _END]
        return [*ids, _START, *self._plain(["assistant"]), _SEPARATOR] if generation else ids

    def _plain(self, texts: Sequence[str]) -> list[int]:
        return list(self._real.encode_many(texts)[0].tolist())

    def notes(self, request: Request) -> list[str]:
        if not any(message.calls for message in request.messages):
            return []
        return [
            (
                "The rule does not cover tool calls: their names, their arguments and each "
                "result’s id are counted as text."
            )
        ]
