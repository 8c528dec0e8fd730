"""poc check examples/frameworks/langgraph_agent.py:reply, after pip install langchain langchain-openai"""

from langchain.agents import create_agent
from langsmith import tracing_context


def look_up(topic: str) -> str:
    """Look up a fact about the product."""
    return f"On {topic}: claims are paid within five days."


# Any compiled LangGraph graph whose state has `messages` will do.
graph = create_agent("openai:gpt-4o-mini", tools=[look_up], system_prompt="Help the customer renew.")


async def reply(messages, context):
    with tracing_context(enabled=False):
        return await graph.ainvoke({"messages": [{"role": "system", "content": context}, *messages]})
