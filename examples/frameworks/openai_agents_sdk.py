"""poc check examples/frameworks/openai_agents_sdk.py:reply, after pip install openai-agents"""

from agents import Agent, RunConfig, Runner, function_tool


@function_tool
def look_up(topic: str) -> str:
    """Look up a fact about the product."""
    return f"On {topic}: claims are paid within five days."


agent = Agent(name="Seller", instructions="Help the customer renew.", model="gpt-4o-mini", tools=[look_up])


async def reply(messages, context):
    system = {"role": "system", "content": context}
    run = await Runner.run(agent, [system, *messages], run_config=RunConfig(tracing_disabled=True))
    results = {item.call_id: item.output for item in run.new_items if item.type == "tool_call_output_item"}
    made = [item.raw_item for item in run.new_items if item.type == "tool_call_item"]
    calls = [{"name": c.name, "arguments": c.arguments, "result": results.get(c.call_id)} for c in made]
    usage = run.context_wrapper.usage
    return {"text": run.final_output, "tool_calls": calls, "usage": usage, "model": "openai/gpt-4o-mini"}
