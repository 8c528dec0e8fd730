"""Renders a prompt as one text, for environments that have no chat messages."""

from __future__ import annotations

import json

from poc.game.simulator import Prompt


def as_text(prompt: Prompt, earlier: Prompt | None = None) -> str:
    """The prompt as text. With `earlier`, only what has changed since that prompt."""
    facts = {name: value for name, value in prompt.opp_meta.items() if not name.startswith("_")}
    lines, rules = prompt.dialog_history, prompt.business_rules
    if earlier:
        gone = {name: None for name in earlier.opp_meta if name not in facts and not name.startswith("_")}
        facts = {name: value for name, value in facts.items() if earlier.opp_meta.get(name) != value} | gone
        rules = "" if rules == earlier.business_rules else rules
        seen = earlier.dialog_history
        # A long dialog may have lost its first lines.
        kept = next(n for n in range(len(seen), -1, -1) if lines[:n] == seen[len(seen) - n :])
        lines = lines[kept:]
    sections = {
        "Rules": rules,
        "Situation": json.dumps(facts, ensure_ascii=False, default=str) if facts else "",
        "Dialog": "\n".join(
            f"{'you' if li['role'] == 'agent' else li['role']}: {li['text']}" for li in lines
        ),
    }
    return "\n\n".join(f"# {title}\n{text}" for title, text in sections.items() if text)
