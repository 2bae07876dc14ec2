"""Takes a chat request, and returns its ids in Mistral's formats, through mistral-common."""

from pathlib import Path
from typing import Any

from mistral_common.protocol.instruct.normalize import get_normalizer
from mistral_common.protocol.instruct.request import ChatCompletionRequest
from mistral_common.protocol.instruct.validator import ValidationMode, get_validator
from mistral_common.tokens.tokenizers.mistral import MistralTokenizer

from tokviz.errors import brief
from tokviz.models.chat.formats import IdFormat, RefusalError
from tokviz.models.chat.request import Json, Message, Request
from tokviz.tokenizers.engine import Engine


class Mistral(IdFormat):
    source = "Ids come from Mistral’s encoder, in mistral-common."
    has_generation_prompt = False

    def __init__(self, engine: Engine, title: str, path: Path) -> None:
        super().__init__(engine)
        self.title = title
        self._for_reply: Any = MistralTokenizer.from_file(path)
        inner = self._for_reply.instruct_tokenizer
        version = inner.tokenizer.version
        # This second encoder also accepts a transcript that ends with the assistant's turn.
        self._for_record: Any = MistralTokenizer(
            inner, get_validator(version, ValidationMode.agnostic), get_normalizer(version, None)
        )

    def _ids(self, request: Request, generation: bool) -> list[int]:
        messages, tools = [*map(_as_sent, request.messages)], request.tools or None
        encoder = self._for_reply if generation else self._for_record
        try:
            asked = ChatCompletionRequest.from_openai(messages, tools)
            return list(encoder.encode_chat_completion(asked).tokens)
        except MemoryError:
            raise
        except Exception as error:
            cause = f"a message lacks {error}" if isinstance(error, KeyError) else error
            raise RefusalError(f"{self.title} refuses this request: {brief(cause, 300)}") from error


def _as_sent(message: Message) -> Json:
    if len(message.parts) > 1:
        return message.as_openai(message.text_parts)
    return message.as_openai("".join(message.parts) or (None if message.calls else ""))
