"""Each repository's set-up, as its Source's page shows it."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from panel.api.actions import DECLINED
from panel.api.serializers import TextOrNull
from panel.api.views import ComputedList
from sources.operator.messages import workplaces
from superagent.ops.setup import project_tests


class ProjectSerializer(serializers.Serializer[Any]):
    directory = serializers.CharField()
    manager = serializers.CharField()
    tests = serializers.ListField(child=serializers.CharField())


class CommandResultSerializer(serializers.Serializer[Any]):
    directory = serializers.CharField()
    command = serializers.CharField()
    code = serializers.IntegerField(allow_null=True, help_text="Null if it ran out of time.")
    output = serializers.CharField(help_text="Its end.")


class SetupSerializer(serializers.Serializer[project_tests.TestRunStatus]):
    source = serializers.CharField()  # type: ignore[assignment]
    state = serializers.CharField(source="setup.state")
    commit = TextOrNull(source="setup.environment.commit")
    projects = ProjectSerializer(source="setup.environment.projects", many=True)
    notes = serializers.ListField(source="setup.environment.notes", child=serializers.CharField())
    failures = CommandResultSerializer(source="setup.environment.failures", many=True)
    log = serializers.CharField(source="setup.log")
    size_bytes = serializers.IntegerField(source="setup.size_bytes", allow_null=True)
    started_at = serializers.DateTimeField(source="setup.started_at", allow_null=True)
    ended_at = serializers.DateTimeField(source="setup.ended_at", allow_null=True)
    tests = serializers.CharField(source="outcome")
    test_results = CommandResultSerializer(many=True)


class Setups(ComputedList):
    """The latest set-up of each repository whose Source is switched on, by the Source's name."""

    serializer_class = SetupSerializer

    def get_queryset(self) -> Any:
        return project_tests.statuses(workplaces())


@extend_schema(request=None, responses={202: None, 409: DECLINED})
@api_view(["POST"])
def rebuild(request: Request, name: str) -> Response:
    """Have the repository set up from nothing, and its tests tried."""
    project_tests.request_rebuild(name)
    return Response(status=status.HTTP_202_ACCEPTED)


@extend_schema(request=None, responses={202: None, 409: DECLINED})
@api_view(["POST"])
def try_tests(request: Request, name: str) -> Response:
    """Have the repository's tests tried, after a set-up if it needs one."""
    project_tests.request_test_run(name)
    return Response(status=status.HTTP_202_ACCEPTED)
