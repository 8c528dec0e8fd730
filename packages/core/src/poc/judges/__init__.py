"""Checks score stored episodes, and people's labels test their judges. See docs/judges.md."""

from poc.judges.judge import Judgement, JudgeSpec
from poc.judges.judging import judge_results
from poc.judges.transcript import Call, Message, Transcript

__all__ = ["Call", "JudgeSpec", "Judgement", "Message", "Transcript", "judge_results"]
