"""A lesson's question about the tokens that a chat format adds."""

import json
from typing import Literal

from pydantic import Field

from tokviz.errors import InputError
from tokviz.models.chat.choosing import choose, format_for
from tokviz.models.chat.count import count_of
from tokviz.models.chat.prompt import build_prompt
from tokviz.models.requests.reading import read_request
from tokviz.runtime.marking import NumberKey
from tokviz.runtime.questions import Answer, Engines, Link, OneTokenizer, Text, link


class Chat(OneTokenizer):
    kind: Literal["chat"]
    system: str = Field(default="", max_length=2_000)
    user: Text

    @property
    def _request(self) -> str:
        said = {"system": self.system, "user": self.user}.items()
        return json.dumps(
            [{"role": r, "content": text} for r, text in said if text], ensure_ascii=False
        )

    def answer(self, engines: Engines) -> Answer:
        engine, request = engines[self.tokenizer], read_request(self._request)
        model = choose(self.tokenizer, request, engine.name).model
        if (chat := format_for(engine, engine.name, model, request)) is None:
            raise InputError(f"{engine.name} has no chat template.")
        prompt = build_prompt(chat, request, generation=True)
        working = (
            f"{len(prompt) - prompt.overhead:,} yours, and {prompt.overhead:,} added by the format"
        )
        return Answer(str(count_of(prompt, model)).capitalize(), working, NumberKey(len(prompt)))

    def view(self) -> Link:
        return link("chat", tokenizer=self.tokenizer, text=self._request)
