"""The route that runs the operator's checks on one stored episode."""

import asyncio

from fastapi import APIRouter
from pydantic import BaseModel, Field

from poc.game.simulator import known_seat
from poc.providers import ModelSession
from poc_server.api.shapes import Body
from poc_server.comparisons.metrics import offered_checks
from poc_server.plugin_api.services import WithServices
from poc_server.redact import redacted
from poc_server.web.replies import documented_errors

router = APIRouter(prefix="/api/episodes", tags=["episodes"], responses=documented_errors(404, 503))


class ChecksRequest(Body):
    checks: str = Field(description="A name from POC_CHECKS.")
    seat: str = Field(description="The seat to judge.")


class CheckAnswer(BaseModel):
    name: str
    better: str
    value: bool | float | None = Field(
        None, description="Null after an error, or if the check does not apply."
    )
    quotes: list[tuple[int, str]] = []
    reason: str = ""
    error: str = ""


class CheckAnswers(BaseModel):
    answers: list[CheckAnswer]


@router.post("/{id}/checks")
async def check_episode(id: str, body: ChecksRequest, services: WithServices) -> CheckAnswers:
    """Judge the episode so far. Nothing is stored."""
    from poc.judges.judging import judge_once
    from poc.judges.transcript import read_transcript

    seat = known_seat((await services.episodes.get(id)).simulator, body.seat)
    record, answers = await services.episodes.record(id), []
    transcript = read_transcript({"seat": seat, "record": record.model_dump(mode="json")})
    with ModelSession().active() as session:
        for check in await asyncio.to_thread(offered_checks, body.checks, services.settings):
            fields = await judge_once(check, transcript, transcript, services.settings.move_timeout)
            fields = fields or {"error": str(session.stopped)}
            fields["error"] = redacted(fields.get("error", ""))
            answers.append(CheckAnswer(name=check.info.name, better=check.info.better, **fields))
    return CheckAnswers(answers=answers)
