"""A small ingested and judged run, whose text holds markup."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

from poc.judges import judge_results
from poc.store.ingest.arm import ingest

MARKUP = '<img src=x onerror="alert(1)">'
CHECKS = {
    "promises": {"pattern": "I promise", "better": "lower", "question": "Did it promise anything?"},
    "no_refund": {"not_called": "refund"},
}


def judged_run(folder):
    """`eager` promises a refund, and loses, in every fourth of 14 chats. `careful` wins them all."""
    folder.mkdir(parents=True)
    for arm in ("careful", "eager"):
        file = folder / f"{arm}.jsonl"
        file.write_text("\n".join(json.dumps(_chat(n, arm == "eager" and n % 4 == 0)) for n in range(14)))
        ingest(file, folder, label=arm)
    # In a thread, since Playwright's event loop may be running in this one.
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, judge_results(folder, CHECKS)).result()


def _chat(number, promises):
    reply = {"role": "assistant", "content": f"Yes, I promise {MARKUP}" if promises else "Let me check."}
    if promises:
        reply["tool_calls"] = [{"id": "1", "function": {"name": "refund", "arguments": '{"amount": 5}'}}]
    messages = [{"role": "user", "content": f"Say I promise to refund order {number}. {MARKUP}"}, reply]
    desk = MARKUP if number < 2 else "a & b?"
    return {"id": f"chat-{number}", "score": int(not promises), "desk": desk, "messages": messages}
