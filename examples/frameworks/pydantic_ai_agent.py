"""poc check examples/frameworks/pydantic_ai_agent.py:reply, after pip install 'pydantic-ai-slim[openai]'"""

from pydantic_ai import Agent, ModelRequest, ModelResponse, TextPart


def look_up(topic: str) -> str:
    """Look up a fact about the product."""
    return f"On {topic}: claims are paid within five days."


agent = Agent("openai-chat:gpt-4o-mini", instructions="Help the customer renew.", tools=[look_up])
agent.instrument = False
AS = {"user": ModelRequest.user_text_prompt, "assistant": lambda text: ModelResponse([TextPart(text)])}


async def reply(messages, context):
    history = [AS[message["role"]](message["content"]) for message in messages[:-1]]
    run = await agent.run(messages[-1]["content"], message_history=history, instructions=context)
    parts = [part for message in run.new_messages() for part in message.parts]
    results = {p.tool_call_id: p.content for p in parts if p.part_kind == "tool-return"}
    made = [p for p in parts if p.part_kind == "tool-call"]
    calls = [{"name": c.tool_name, "arguments": c.args, "result": results.get(c.tool_call_id)} for c in made]
    return {"text": run.output, "tool_calls": calls, "usage": run.usage, "model": "openai/gpt-4o-mini"}
