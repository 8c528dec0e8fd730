"""The routes by which a person labels a run's episodes, blind to arm, outcome and judge."""

from __future__ import annotations

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, StrictBool

from poc.files.printable import printable
from poc.judges.labels import LabelItem, blind_sample, store_labels
from poc_server.plugin_api.services import WithServices
from poc_server.redact import redacted
from poc_server.results.reports import in_folder
from poc_server.web.replies import documented_errors

router = APIRouter(prefix="/api/results", tags=["results"], responses=documented_errors(404))


class SampleMessage(BaseModel):
    turn: int
    speaker: str
    text: str = Field(description="Its tool calls with their results, then its words.")
    own: bool = Field(description="Whether the agent that is being judged wrote it.")


class SampleItem(BaseModel):
    id: str
    check: str
    question: str
    messages: list[SampleMessage]
    label: bool | None

    @classmethod
    def of(cls, item: LabelItem) -> SampleItem:
        messages = [
            SampleMessage(
                turn=m.turn, speaker=printable(m.speaker), text=redacted(printable(m.shown)), own=m.own
            )
            for m in item.transcript.messages
        ]
        return cls(id=item.id, check=item.check, question=item.question, messages=messages, label=item.label)


class Sample(BaseModel):
    items: list[SampleItem]


class Labels(BaseModel):
    labels: dict[str, StrictBool | None] = Field(description="By the items' ids. Null takes a label back.")


@router.get("/{id}/sample")
async def read_sample(
    id: str,
    services: WithServices,
    size: Annotated[int, Query(ge=1, le=500, description="Scenarios.")] = 50,
    check: Annotated[str, Query(description="Default: every check that has a question.")] = "",
) -> Sample:
    """The sample that `poc judge --sample` writes. A larger one begins with a smaller one."""
    checks = [check] if check else []
    return await in_folder(
        services,
        id,
        lambda folder: Sample(items=[*map(SampleItem.of, blind_sample(folder.path, size, checks=checks))]),
    )


@router.post("/{id}/labels", status_code=204)
async def add_labels(id: str, given: Labels, services: WithServices) -> None:
    """Store answers in the run's folder. If any id is unknown, none is stored."""
    await in_folder(services, id, lambda folder: store_labels(folder.path, given.labels))
