"""Reads the reason that a server gives for ending a reply. Servers have many words for each."""

from __future__ import annotations

import re

from poc.providers.protocol import Finish

# The first that matches counts: Gemini reports `function_call_filter: MALFORMED_FUNCTION_CALL`.
_WORDS: dict[Finish, str] = {
    "invalid": r"malformed|invalid|schema|discard|unexpected|too_many_tool|missing_|repetition",
    "refusal": r"refus|filter|safety|guardrail|block|prohibit|recitation|sensitive|spii|toxic|moderat|policy"
    r"|^language$|^escalation$",
    "context_length": r"context|model_length",
    "truncated": r"length|max_|limit|pause|continuation|compaction|truncat",
    "aborted": r"abort|error|fail|cancel|interrupt|time_?out|timed_out|insufficient|incomplete|overload"
    r"|preempt|disconnect|unload|^other$",
    "stop": r"^(stop|stop_sequence|end|end_turn|eos|eos_token|complete|completed|done|finished)$"
    r"|^(tool|function)_(calls?|use)$",
}
_PATTERNS = {finish: re.compile(words) for finish, words in _WORDS.items()}


def finish_of(*reasons: str | None) -> tuple[Finish, tuple[str, ...]]:
    """What the reasons mean, and a note if the first is unknown. A router gives its own, then the host's."""
    found = [_meaning(reason) for reason in reasons if reason]
    for finish in found:
        if finish and finish != "stop":
            return finish, ()
    if found and found[0] is None:
        return "stop", (f"a reply with the unknown stop reason {str(reasons[0])[:40]!r} was kept",)
    return "stop", ()


def _meaning(reason: str) -> Finish | None:
    return next((finish for finish, pattern in _PATTERNS.items() if pattern.search(reason.lower())), None)
