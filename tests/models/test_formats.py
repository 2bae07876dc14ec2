import json
import sys
from datetime import date
from unittest import mock

import pytest
from llama_models.datatypes import RawMessage, ToolCall
from llama_models.llama3.chat_format import ChatFormat
from llama_models.llama3.tokenizer import Tokenizer
from mistral_common.protocol.instruct.request import ChatCompletionRequest
from mistral_common.tokens.tokenizers.mistral import MistralTokenizer

from tests.conversations import (
    CALL,
    FOR_EVER,
    QUESTION,
    SYSTEM,
    TOOL,
    TOOL_TURNS,
    TURNS,
    case,
    counted,
    ids_of,
    owned_text,
    prompt,
    say,
)
from tests.support import assert_span_rules, engine, fetched, need, toy_tokenizer_json
from tokviz import InputError, TokenizerError
from tokviz.models.chat import template
from tokviz.models.chat.choosing import own_format
from tokviz.models.chat.pieces import TOOLS
from tokviz.models.requests.reading import read_request
from tokviz.tokenizers import catalogue
from tokviz.tokenizers.loading import load_named

MISTRALS = {
    "mistral-v1": MistralTokenizer.v1,
    "mistral-v3": MistralTokenizer.v3,
    "mistral-tekken": lambda: MistralTokenizer.v3(is_tekken=True),
}
# Written for these tests, with the habits of real ones: trimming, quoting, and a tool preamble.
TOOL_TEMPLATE = """<|im_start|>system
{{ messages[0].content | trim }}{% if tools %} Tools: {{ tools | tojson }}{% endif %}<|im_end|>
{% for m in messages[1:] %}<|im_start|>{{ m.role }}
{% if m.role == "tool" %}{{ m.content | tojson }}{% else %}{{ m.content | trim }}{% endif %}
{% for call in m.tool_calls %}{{ call.function | tojson }}{% endfor %}<|im_end|>
{% endfor %}"""


def for_meta(messages):
    def call(each):
        name, arguments = each["function"].values()
        return ToolCall(call_id=each["id"], tool_name=name, arguments=json.loads(arguments))

    return [
        RawMessage(
            role=m["role"],
            content=m["content"] or "",
            tool_calls=[*map(call, m.get("tool_calls", []))],
        )
        for m in messages
    ]


@pytest.mark.parametrize(
    ("name", "messages", "total", "own"),
    [
        ("llama3", [SYSTEM, QUESTION], 29, [6, 8]),
        ("smollm2", [SYSTEM, QUESTION], 27, [6, 7]),
        ("smollm2", [QUESTION], 37, [7]),
        ("cl100k_base", [SYSTEM, QUESTION], 3 + (3 + 1 + 6) + (3 + 1 + 8), [6, 8]),
        ("cl100k_base", [{**QUESTION, "name": "Ann"}], 3 + (3 + 1 + 8) + (1 + 1), [8]),
    ],
)
def test_worked_counts(name, messages, total, own):
    made = prompt(name, messages)
    assert (len(made), made.message_tokens, made.overhead) == (total, own, total - sum(own))
    assert_span_rules(made.split)


# Past 25,000 letters in a row, Meta's wrapper differs from its own Encoding.
@pytest.mark.parametrize("messages", [TURNS, TOOL_TURNS, [say("user", "abc" * 9_000)]])
def test_llama3_equals_metas_encoder(messages):
    expected = ChatFormat(Tokenizer.get_instance()).encode_dialog_prompt(for_meta(messages)).tokens
    assert ids_of(prompt("llama3", messages)) == expected
    assert ids_of(prompt("llama3", messages, generation=False)) == expected[:-4]


@pytest.mark.torch
def test_llama4_equals_metas_encoder():
    pytest.importorskip("torch", reason="the verify extra is not installed")
    # Only pictures need torchvision.
    sys.modules["llama_models.llama4.preprocess"] = mock.Mock()
    from llama_models.llama4 import chat_format, tokenizer

    encoder = chat_format.ChatFormat(tokenizer.Tokenizer.get_instance())
    for messages in (TURNS, TOOL_TURNS, [say("user", "abc" * 9_000)]):
        expected = encoder.encode_dialog_prompt(for_meta(messages)).tokens
        assert ids_of(prompt("llama4", messages)) == expected


@pytest.mark.parametrize("name", MISTRALS)
def test_mistral_equals_its_makers_encoder(name):
    encoder = MISTRALS[name]()
    parts = [say("user", [{"type": "text", "text": text} for text in ("One", "two")])]
    cases = [(TURNS, None), (parts, None), *[(TOOL_TURNS, [TOOL])] * (name != "mistral-v1")]
    for messages, tools in cases:
        asked = ChatCompletionRequest.from_openai(messages, tools)
        made = prompt(name, messages, tools=tools)
        assert ids_of(made) == encoder.encode_chat_completion(asked).tokens
        assert made.uncounted == []
        assert_span_rules(made.split)


def test_a_hub_template_equals_transformers():
    from transformers import PreTrainedTokenizerFast

    config = json.loads(fetched(catalogue.find("smollm2").chat_file).read_text())
    theirs = PreTrainedTokenizerFast(tokenizer_file=str(need("smollm2")))
    for generation in (True, False):
        expected = theirs.apply_chat_template(
            TURNS, chat_template=config["chat_template"], add_generation_prompt=generation
        )
        assert ids_of(prompt("smollm2", TURNS, generation=generation)) == expected["input_ids"]
    parsed = json.loads(json.dumps(TOOL_TURNS))
    parsed[2]["content"] = ""
    parsed[2]["tool_calls"][0]["function"]["arguments"] = {"city": "Zürich", "days": 2}
    expected = theirs.apply_chat_template(parsed, tools=[TOOL], chat_template=TOOL_TEMPLATE)
    made = prompt("smollm2", TOOL_TURNS, template=TOOL_TEMPLATE, tools=[TOOL])
    assert ids_of(made) == expected["input_ids"]
    assert owned_text(made, TOOLS) == [f" Tools: {json.dumps([TOOL])}"]
    assert owned_text(made, 2) == ['get_weather", "arguments": {"city": "Zürich", "days": 2}}']
    assert owned_text(made, 3) == ['"{\\"celsius\\":4}"']
    assert made.uncounted == []


@pytest.mark.parametrize("name", ["llama3", "llama4", *MISTRALS, "smollm2", "o200k_base"])
def test_a_message_that_reads_like_the_format_is_still_the_users(name):
    messages = [say("system", "system"), say("user", "user"), say("assistant", "INST"), QUESTION]
    made = prompt(name, messages)
    for index, message in enumerate(messages):
        assert [text.strip() for text in owned_text(made, index)] == [message["content"]]


def test_mistral_moves_the_system_prompt_and_respells_json():
    made = prompt("mistral-tekken", TOOL_TURNS, tools=[TOOL])
    order = [owner for owner, _ in made.runs() if owner != -1]
    assert order == [1, 2, 3, 4, TOOLS, 0, 5]
    assert owned_text(made, 3) == [' {"celsius": 4},']
    assert made.tool_tokens == len(made) - len(prompt("mistral-tekken", TOOL_TURNS))


@pytest.mark.parametrize(
    ("name", "messages", "lacking"),
    [
        ("llama3", TOOL_TURNS, ["1 tool definition, which Llama 3 does not take"]),
        ("mistral-v1", TURNS, ["1 tool definition, which Mistral v1 does not take"]),
        (
            "smollm2",
            TOOL_TURNS,
            [
                "1 tool definition, which SmolLM2 does not take",
                "the tool calls of message 3, which SmolLM2 leaves out",
            ],
        ),
    ],
)
def test_what_a_format_drops_is_named(name, messages, lacking):
    assert prompt(name, messages, tools=[TOOL]).uncounted == lacking


def test_a_dropped_system_message_is_named():
    made = prompt("gpt2", [SYSTEM, QUESTION], template="{{ messages[-1].content }}")
    assert made.uncounted == ["the text of message 1, which your template leaves out"]


def test_refusals_keep_their_own_words():
    with pytest.raises(InputError, match="Expected last role User"):
        prompt("mistral-v3", TURNS[:3])
    assert prompt("mistral-v3", TURNS[:3], generation=False).split.text.endswith("assistant</s>")
    with pytest.raises(InputError, match="refuses this request: Roles must alternate"):
        prompt("gpt2", TURNS, template="{{ raise_exception('Roles must alternate') }}")
    with pytest.raises(InputError, match="broken at line 2"):
        prompt("gpt2", TURNS, template="\n{% for %}")
    with pytest.raises(InputError, match="unsafe"):
        prompt("gpt2", TURNS, template="{{ messages.__class__.__mro__ }}")


@pytest.mark.parametrize("source", [FOR_EVER, "{{ 'a' * 3 * 10**9 }}", "{{ 'a' * 11 * 10**6 }}"])
def test_a_runaway_template_is_stopped(source, monkeypatch):
    monkeypatch.setattr(template, "TEMPLATE_SECONDS", 1)
    with pytest.raises(template.TemplateLimitError):
        prompt("gpt2", TURNS, template=source)


def test_a_hub_models_template_file_wins_and_is_kept_for_offline_use(mirror, monkeypatch):
    config = {"chat_template": "old", "eos_token": {"content": "c"}, "model_max_length": 10**30}
    files = {
        "tokenizer.json": toy_tokenizer_json(),
        "tokenizer_config.json": json.dumps(config).encode(),
        "chat_template.jinja": b"{{ messages[0].content }} {{ eos_token }}",
    }
    mirror.files = {f"/a/chat/resolve/main/{name}": content for name, content in files.items()}
    toy = load_named("a/chat")
    chat = own_format(toy, "a/chat")
    assert chat.render(read_request('[{"role": "user", "content": "ab"}]'), True) == "ab c"
    assert chat.settings.window is None
    assert own_format(toy, "a/plain") is None
    monkeypatch.setenv("TOKVIZ_OFFLINE", "1")
    with pytest.raises(TokenizerError, match="offline"):  # Not "it has no template".
        own_format(toy, "a/unseen")


def test_bert_pads_a_batch_and_masks_the_padding():
    pair, alone = engine("bert-base-uncased").encode_inputs([["Hi there", "yes"], ["yes"]])
    assert pair == ([101, 7632, 2045, 102, 2748, 102], [0, 0, 0, 0, 1, 1], [1] * 6)
    assert alone == ([101, 2748, 102, 0, 0, 0], [0] * 6, [1, 1, 1, 0, 0, 0])
    assert engine("bert-base-uncased").encode_many(["yes", "Hi there"])[1].tolist() == [1, 2]
    assert engine("gpt2").encode_inputs([["a", "b"]]) == []


def test_a_template_that_reads_only_parts_gets_even_a_single_one():
    source = "{% for part in messages[0].content %}{{ part['text'] | upper }}{% endfor %}!"
    made = prompt("gpt2", [say("user", [{"type": "text", "text": "hi"}])], template=source)
    assert (made.split.text, made.message_tokens, made.uncounted) == ("HI!", [1], [])


PARALLEL = [
    QUESTION,
    say("assistant", "Let me look.", tool_calls=[CALL, {**CALL, "id": "call_" + "Ab12" * 6}]),
    say("tool", "4", tool_call_id=CALL["id"]),
    say("tool", "5", tool_call_id="call_" + "Ab12" * 6),
    say("user", "And?"),
]


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("mistral-v1", "no tool format"),
        ("mistral-v3", "ids are shortened"),
        ("mistral-tekken", "no text beside a call"),
        ("llama-3.3-70b-versatile", "a turn of its own"),
        ("deepseek-v3", "no text beside a call"),
        ("qwen3", ""),
        ("gpt-oss-20b", ""),
    ],
)
def test_parallel_calls_and_text_beside_them_are_counted(name, note):
    found = counted(PARALLEL, name)
    text = found.prompt.split.text
    assert (text.count("Zürich"), "Let me look." in text, found.count.missing) == (2, True, ())
    assert note in " ".join(found.remarks)
    assert bool(note) == bool(found.remarks)


def test_mistrals_ids_are_the_last_nine_characters():
    body = json.loads(case("real-call-id"))
    short = json.loads(json.dumps(body).replace("call_Ab12Cd34Ef56Gh7", ""))
    asked = ChatCompletionRequest.from_openai(short["messages"])
    expected = MISTRALS["mistral-tekken"]().encode_chat_completion(asked).tokens
    assert ids_of(counted(body, "mistral-tekken").prompt) == expected


def test_a_format_that_drops_one_of_two_calls_says_so():
    source = """{% for m in messages %}{{ m.content }} w
        {% if m.tool_calls %}{{ m.tool_calls[0].function | tojson }}{% endif %}{% endfor %}"""
    made = prompt("gpt2", json.loads(case("chat-parallel"))["messages"], template=source)
    assert made.uncounted == ["the tool calls of message 2, which your template leaves out"]


def test_a_template_that_prints_its_arguments_gets_them_as_a_string():
    source = "{% for m in messages %}{{ m.content }}{% for c in m.tool_calls %}"
    source += "{{ c.function.name }}{{ c.function.arguments }}{% endfor %}{% endfor %}"
    assert CALL["function"]["arguments"] in prompt("gpt2", TOOL_TURNS, template=source).split.text


@pytest.mark.parametrize("name", ["qwen3", "deepseek-v3"])
def test_qwen_and_deepseek_equal_their_templates(name):
    from tokenizers import Tokenizer
    from transformers.utils.chat_template_utils import render_jinja_template

    config = json.loads(fetched(catalogue.find(name).chat_file).read_text())
    start = config["bos_token"] and config["bos_token"]["content"]
    theirs = Tokenizer.from_file(str(need(name)))
    given = json.loads(json.dumps(TOOL_TURNS))
    if name == "qwen3":  # Its hosts parse the arguments, which DeepSeek's template cannot take.
        given[2]["tool_calls"][0]["function"]["arguments"] = {"city": "Zürich", "days": 2}
    settings = {"enable_thinking": False}
    for ours, messages, tools in ((TURNS, TURNS, None), (TOOL_TURNS, given, [TOOL])):
        (text,), _ = render_jinja_template(
            [messages],
            tools,
            chat_template=config["chat_template"],
            add_generation_prompt=True,
            bos_token=start,
            **settings,
        )
        made = prompt(name, ours, tools=tools, chat_template_kwargs=settings)
        assert ids_of(made) == theirs.encode(text, add_special_tokens=False).ids


def test_gpt_oss_equals_openai_harmony(monkeypatch):
    import openai_harmony as h

    monkeypatch.setenv("TIKTOKEN_ENCODINGS_BASE", str(need("o200k_harmony").parent))
    encoder, turn = h.load_harmony_encoding("HarmonyGptOss"), h.Message.from_role_and_content
    system = h.SystemContent.new().with_conversation_start_date(date.today().isoformat())
    developer = h.DeveloperContent.new().with_instructions(SYSTEM["content"])
    author = h.Author.new(h.Role.TOOL, "functions.get_weather")
    call = turn(h.Role.ASSISTANT, CALL["function"]["arguments"]).with_content_type("json")
    result = h.Message.from_author_and_content(author, '{"celsius":4}').with_recipient("assistant")
    turns = [
        turn(h.Role.SYSTEM, system.with_reasoning_effort(h.ReasoningEffort.HIGH)),
        turn(
            h.Role.DEVELOPER, developer.with_function_tools([h.ToolDescription(**TOOL["function"])])
        ),
        turn(h.Role.USER, "A coat?"),
        call.with_channel("commentary").with_recipient(author.name),
        result.with_channel("commentary"),
        turn(h.Role.ASSISTANT, "Yes.").with_channel("final"),
        turn(h.Role.USER, "Thanks"),
    ]
    expected = encoder.render_conversation_for_completion(
        h.Conversation(messages=turns), h.Role.ASSISTANT
    )
    made = prompt("o200k_harmony", TOOL_TURNS, tools=[TOOL], reasoning_effort="high")
    assert (ids_of(made), made.uncounted, made.message_tokens[-1]) == (expected, [], 1)


@pytest.mark.parametrize(
    ("name", "tokens"),
    [("llama3", 11), ("llama-3.1-8b-instant", 36), ("Llama 3.2", 36), ("llama-3.3-70b", 36)],
)
def test_hosts_give_llama_3_1_a_dated_preamble(name, tokens):
    assert counted([say("user", "Hi")], name).count.tokens == tokens


def test_llama_3_1_has_its_tools_in_the_first_user_message():
    made = counted({"messages": TOOL_TURNS, "tools": [TOOL]}, "llama-3.3-70b").prompt
    assert json.dumps(TOOL, indent=4) + "\n\nA coat?<|eot_id|>" in made.split.text
    assert '{"name": "get_weather", "parameters": {"city": "Zürich", "days": 2}}' in made.split.text
    # Meta's own template gives this many.
    assert (len(made), made.uncounted) == (222, [])


@pytest.mark.parametrize(
    "name",
    ["smollm2", "qwen3", "llama3", "llama4", "llama-3.1-8b", "mistral-v3", "gpt-oss-20b", "gpt-4"],
)
def test_a_last_message_is_continued(name):
    assert counted(case("prefill"), name).prompt.split.text.endswith("Hel")
