"""The subprocess that `cross_process` starts. It reads a job on standard input and writes transcripts."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

from poc.conformance.checks import CheckOptions
from poc.conformance.resolve import checklists_for
from poc.errors import BadInput


def answer(job: dict[str, Any]) -> dict[str, Any]:
    missing = f"no {job['kind']} has that name there."
    for name in job["names"]:
        try:
            checklists = checklists_for(name, CheckOptions(**job["settings"]))
        except BadInput as error:
            missing = str(error)
            continue
        for checklist in checklists:
            if checklist.kind == job["kind"]:
                return {"transcripts": checklist.case.transcripts()}
    return {"missing": missing}


if __name__ == "__main__":
    asked = json.load(sys.stdin)
    sys.path[:] = asked["path"]
    Path(asked["answer"]).write_text(json.dumps(answer(asked)), encoding="utf-8")
