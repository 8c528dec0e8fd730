"""The other end of `elsewhere`: reads a job on standard input and writes the subject's transcripts."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

from poc.conformance.checks import CheckOptions
from poc.conformance.subjects import subjects_of
from poc.errors import BadInput


def answer(job: dict[str, Any]) -> dict[str, Any]:
    missing = f"it is no {job['kind']} there."
    for name in job["names"]:
        try:
            subjects = subjects_of(name, CheckOptions(**job["settings"]))
        except BadInput as error:
            missing = str(error)
            continue
        for subject in subjects:
            if subject.kind == job["kind"]:
                return {"transcripts": subject.case.transcripts()}
    return {"missing": missing}


if __name__ == "__main__":
    asked = json.load(sys.stdin)
    sys.path[:] = asked["path"]
    Path(asked["answer"]).write_text(json.dumps(answer(asked)), encoding="utf-8")
