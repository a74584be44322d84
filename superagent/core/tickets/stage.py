"""The stage of an open Ticket, from structured facts alone."""

from dataclasses import dataclass

from django.db import models
from django.utils.translation import gettext_lazy as _


class Status(models.TextChoices):
    """What a Report says."""

    PROGRESS = "progress"
    WAITING = "waiting"
    READY = "ready"
    BLOCKED = "blocked"
    FAILED = "failed"
    DROPPED = "dropped"


class AssignmentState(models.TextChoices):
    PENDING = "pending"
    RUNNING = "running"
    ENDED = "ended"


class Stage(models.TextChoices):
    DELIVERY = "person/delivery", _("Cannot reach the worker")
    ANSWER = "person/answer", _("Awaiting an answer")
    REVIEW = "person/review", _("Awaiting review")
    BLOCKED = "person/blocked", _("Blocked")
    FAILED = "person/failed", _("Failed")
    QUEUED = "working/queued", _("Queued")
    IDLE = "idle", _("Idle")
    WORKING = "working", _("Working")


NEEDS_A_PERSON = (Stage.DELIVERY, Stage.ANSWER, Stage.REVIEW, Stage.BLOCKED, Stage.FAILED)


@dataclass(frozen=True)
class StageFacts:
    start_failed: bool
    question_open: bool
    status: Status | None  # the latest Report's status, unless something has lifted that Report
    reviewable: bool  # whatever was published is out, and is no draft
    assignment: AssignmentState | None


def stage_of(facts: StageFacts) -> Stage:
    if facts.start_failed:
        return Stage.DELIVERY
    if facts.question_open:
        return Stage.ANSWER
    if facts.status is Status.READY and facts.reviewable:
        return Stage.REVIEW
    if facts.status is Status.BLOCKED:
        return Stage.BLOCKED
    if facts.status is Status.FAILED:
        return Stage.FAILED
    if facts.assignment in {None, AssignmentState.PENDING}:
        return Stage.QUEUED
    if facts.status is Status.WAITING or facts.assignment is AssignmentState.ENDED:
        return Stage.IDLE
    return Stage.WORKING
