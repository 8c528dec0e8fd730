"""The `llm` engine: a model with a prompt, and on request the world's tools."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from poc import providers
from poc.agents.players import Decision
from poc.agents.registry import EngineSpec, ParamSpec
from poc.agents.tools.loop import run_tools
from poc.agents.tools.toolbox import Toolbox, ToolUser, offered
from poc.errors import BadInput
from poc.files.load import read_text
from poc.game.moves import read_move
from poc.game.simulator import AnySimulator, Prompt
from poc.providers.models import Model
from poc.providers.protocol import Schema
from poc.providers.settings import with_settings

DEFAULT_PROMPT = "You are one party in a multi-turn game. Play to do as well as you can within its rules."
MAX_PROMPT_BYTES = 2**20
_OPENING = "(The game begins.)"
YOUR_TURN = "(It is your turn.)"


class LlmEngine(ToolUser):
    """A model with a prompt. `settings`, such as `max_tokens`, take the place of those in its name."""

    def __init__(
        self,
        model: str | None = None,
        prompt: str | None = None,
        temperature: float | None = None,
        *,
        tools: bool = False,
        **settings: Any,
    ):
        chosen = model or providers.default_model()
        if not chosen:
            raise BadInput("The llm engine needs a model: llm[model=PROVIDER/MODEL], --model or POC_MODEL.")
        self.model = with_settings(chosen, temperature=temperature, **settings)
        self.temperature = temperature
        self.needs_world_tools = tools
        self._instructions = (
            read_text(Path(prompt).expanduser(), MAX_PROMPT_BYTES).strip() if prompt else DEFAULT_PROMPT
        )
        empty = f"The prompt file {prompt} is empty, so the model gets no instructions from it."
        self.warnings = [] if self._instructions else [empty]
        self.fingerprint = {"instructions": self._instructions}

    def models_used(self) -> list[str]:
        return [self.model]

    async def produce(
        self, opp_meta: dict[str, Any], dialog_history: list[dict[str, Any]], business_rules: str = ""
    ) -> tuple[str, dict[str, Any]]:
        messages = chat_messages(Prompt(opp_meta, dialog_history, business_rules), self._instructions)
        return await _written(self.model, messages, None), {"arm": "llm", "model": self.model}

    async def produce_with(self, prompt: Prompt, toolbox: Toolbox) -> tuple[str, dict[str, Any]]:
        if not self.needs_world_tools:
            return await self.produce(*prompt)
        text = await _written(self.model, chat_messages(prompt, self._instructions), toolbox)
        return text, {"arm": "llm", "model": self.model, "tools": True}


async def model_move(
    model: Model,
    simulator: AnySimulator,
    state: Any,
    seat: str,
    *,
    tools: bool = False,
    schema: Schema | None = None,
) -> Decision:
    """One try at a move, by a model that is shown what the `llm` engine is. The caller handles failure.

    `tools` offers it the seat's tools. Otherwise `schema` may hold its reply to JSON. Raises `ProviderError`
    or `IllegalMove`.
    """
    toolbox = Toolbox(simulator, seat, simulator.view(state, seat))
    messages = chat_messages(simulator.render(toolbox.view))
    text = await _written(model, messages, toolbox if tools else None, schema)
    move = read_move(simulator, state, seat, text, toolbox.view, toolbox.actions)
    return Decision(
        move, {"meta": {"arm": "llm", "tools": True, "tool_calls": toolbox.calls}} if tools else {}
    )


async def _written(
    model: Model, messages: list[dict[str, str]], toolbox: Toolbox | None, schema: Schema | None = None
) -> str:
    """What the model writes. Its calls are left in the toolbox."""
    if toolbox is None:
        reply = await providers.chat(model, messages, schema=schema, purpose="move")
        return reply.text if reply.data is None else json.dumps(reply.data)
    tools = offered(toolbox.tools, toolbox.view)
    return await run_tools(
        lambda exchange: providers.chat(model, [*messages, *exchange], tools=tools, purpose="move"), toolbox
    )


def chat_messages(prompt: Prompt, instructions: str = DEFAULT_PROMPT) -> list[dict[str, str]]:
    """The prompt as chat messages. Exported training data uses the same form as the `llm` engine."""
    facts = {name: value for name, value in prompt.opp_meta.items() if not name.startswith("_")}
    situation = json.dumps(facts, ensure_ascii=False, default=str)
    system = f"{instructions}\n\n# Rules\n{prompt.business_rules}\n\n# Situation\n{situation}"
    return [{"role": "system", "content": system}, *_conversation(prompt.dialog_history)]


def _conversation(dialog: list[dict[str, Any]]) -> list[dict[str, str]]:
    """The dialog as alternating messages that start and end with `user`, as many chat templates require."""
    messages = alternating(chat_lines(dialog))
    if not messages or messages[0]["role"] == "assistant":
        messages.insert(0, {"role": "user", "content": _OPENING})
    if messages[-1]["role"] == "assistant":
        messages.append({"role": "user", "content": YOUR_TURN})
    return messages


def chat_lines(dialog: list[dict[str, Any]]) -> list[tuple[str, str]]:
    """Each line's chat role and text. If several others speak, each of their lines starts with who did."""
    several = len({line["role"] for line in dialog} - {"agent"}) > 1
    return [
        ("assistant", line["text"])
        if line["role"] == "agent"
        else ("user", f"{line['role']}: {line['text']}" if several else line["text"])
        for line in dialog
    ]


def alternating(lines: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
    """The lines as messages. Those that one role says in a row are joined, as many chat templates need."""
    messages: list[dict[str, str]] = []
    for role, text in lines:
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += f"\n{text}"
        else:
            messages.append({"role": role, "content": text})
    return messages


def _create(
    model: str | None = None,
    prompt: str | None = None,
    temperature: float | None = None,
    max_tokens: int | None = None,
    reasoning_effort: str | None = None,
    extra_body: dict[str, Any] | None = None,
    tools: bool = False,
    **_: Any,
) -> LlmEngine:
    return LlmEngine(
        model,
        prompt,
        temperature,
        tools=tools,
        max_tokens=max_tokens,
        reasoning_effort=reasoning_effort,
        extra_body=extra_body,
    )


SPEC = EngineSpec(
    "llm",
    "Model with a prompt",
    "A model and a prompt, in any seat of any simulator.",
    requires=("model",),
    params=(
        ParamSpec("model", "Model", "string", help="provider/model. The default is the run's model."),
        ParamSpec("prompt", "Prompt file", "string", help="A text file of instructions for the model."),
        ParamSpec("tools", "Tools", "bool", False, help="Let it call the world's tools before it moves."),
    ),
    factory=_create,
)
