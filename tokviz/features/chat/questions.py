"""A lesson's question about the tokens that a chat format adds."""

import json
from typing import Literal

from pydantic import Field

from tokviz.errors import InputError
from tokviz.features.chat.transcript import size_of
from tokviz.models.chat.choosing import own_format
from tokviz.models.chat.prompt import build_prompt
from tokviz.models.chat.request import read_request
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
        engine = engines[self.tokenizer]
        if (chat := own_format(engine, engine.name)) is None:
            raise InputError(f"{engine.name} has no chat template.")
        prompt = build_prompt(chat, read_request(self._request), generation=True)
        working = (
            f"{len(prompt) - prompt.overhead:,} yours, and {prompt.overhead:,} added by the format"
        )
        return Answer(size_of(prompt).capitalize(), working, NumberKey(len(prompt)))

    def view(self) -> Link:
        return link("chat", tokenizer=self.tokenizer, text=self._request)
