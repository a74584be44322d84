"""A Ticket's evidence in the API."""

from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from superagent.core.tickets.evidence_record import ProofResult, Result
from superagent.core.tickets.models import CommitEvidence


def _names() -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField())


class VerifiedSerializer(serializers.Serializer[Any]):
    command = serializers.CharField()
    result = serializers.ChoiceField([each.value for each in Result])
    remark = serializers.CharField(allow_blank=True)
    failing = _names()
    failing_on_base = _names()
    flaky = _names()


class ScreenSerializer(serializers.Serializer[Any]):
    page = serializers.CharField()
    before = serializers.CharField(allow_null=True, help_text="A path in the panel, for someone who is signed in.")
    after = serializers.CharField()


class ChangedTestSerializer(serializers.Serializer[Any]):
    path = serializers.CharField()
    is_removed = serializers.BooleanField()


class EvidenceSerializer(serializers.Serializer[CommitEvidence]):
    commit = serializers.CharField()
    verified = VerifiedSerializer(source="record.verified", many=True)
    proof = serializers.ChoiceField([each.value for each in ProofResult], source="record.proof.result", allow_null=True)
    screens = serializers.SerializerMethodField()
    changed_tests = ChangedTestSerializer(source="record.changed_tests", many=True)

    @extend_schema_field(ScreenSerializer(many=True))
    def get_screens(self, evidence: CommitEvidence) -> list[dict[str, str | None]]:
        def path(name: str) -> str | None:
            return reverse("screenshot", args=[evidence.ticket_id, name]) if name else None

        return [{"page": s.page, "before": path(s.before), "after": path(s.after)} for s in evidence.record.screens]
