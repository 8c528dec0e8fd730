"""A recorded turn as chat messages: what the seat was shown, the tools that it called, and its move."""

from __future__ import annotations

from typing import Any

import attrs

from poc.agents.llm import DEFAULT_PROMPT, chat_messages
from poc.agents.tools.loop import result_message
from poc.agents.tools.recorded import calls_in
from poc.agents.tools.toolbox import offered, tools_of
from poc.episodes.episode import Episode
from poc.game.record import Turn
from poc.game.simulator import AnySimulator
from poc.providers import Reply, ToolCall


def prompt_messages(
    episode: Episode, turn: Turn, seat: str, instructions: str | None
) -> list[dict[str, str]]:
    """What the `llm` engine is shown. Without `instructions`, it keeps the system prompt that it had."""
    messages = chat_messages(episode.prompt(seat), DEFAULT_PROMPT if instructions is None else instructions)
    match turn.notes.get(seat):
        case {
            "meta": {"arm": "llm"},
            "calls": [{"messages": [{"role": "system", "content": str(system)}, *_]}, *_],
        } if instructions is None:
            messages[0]["content"] = system
    return messages


def move_messages(simulator: AnySimulator, turn: Turn, seat: str) -> list[dict[str, Any]]:
    """Each call that was played and its result, in OpenAI's shape, and then the move."""
    final = {name for name, tool in tools_of(simulator, seat).items() if tool.ends_turn}
    messages: list[dict[str, Any]] = []
    for number, call in enumerate(call for call in calls_in(turn.notes.get(seat)) if "problem" not in call):
        made = ToolCall(call["name"], call["arguments"], f"call{number:05d}")
        messages.append(Reply(text="", tool_calls=(made,)).message)
        if any(counted["name"] in final for counted in call.get("counts_as", ())):
            return messages
        messages.append(result_message(made.id, call.get("result", "")))
    return [*messages, {"role": "assistant", "content": turn.said[seat]}]


def tools_shown(episode: Episode, turn: Turn, seat: str) -> dict[str, Any]:
    """`{"tools": [...]}` if the player was offered the world's tools, else nothing."""
    match turn.notes.get(seat):
        case {"meta": {"arm": "llm", "tools": True}}:
            tools = offered(tools_of(episode.simulator, seat), episode.view(seat))
            return {"tools": [{"type": "function", "function": attrs.asdict(tool)} for tool in tools]}
    return {}
