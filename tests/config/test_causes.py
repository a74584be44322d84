"""A Cause is stored as codes, and worded when it is shown."""

import string
from collections import Counter

import pytest
from django.utils import translation

from executor.setup_plan import Environment
from superagent.config.causes import Cause, Code
from superagent.core.causes import WorkCause
from superagent.core.ports.failures import RetryLater
from superagent.work.models import Work


def codes():
    WorkCause.TOO_OLD()  # wording one loads every list
    return [(name, code) for each in Code.__subclasses__() for name, code in each.__members__.items()]


def test_no_two_codes_share_a_name_or_are_each_others_alias():
    assert [name for name, count in Counter(name for name, _ in codes()).items() if count > 1] == []
    assert [name for name, code in codes() if code.name != name] == []


def test_every_code_is_worded_with_its_parameters_in_both_languages():
    for _, code in codes():
        names = [name for _, name, _, _ in string.Formatter().parse(code.value) if name]
        parameters = {name: f"<{{{name}}} 100%>" for name in names}
        assert "code" not in names
        assert code(**parameters) == code.value.format(**parameters)
        with translation.override("zh-hans"):
            assert all(value in code(**parameters).worded() for value in parameters.values())


@pytest.mark.django_db
def test_stored_cause_keeps_its_codes_through_an_exception_and_the_database():
    error = RetryLater(Cause("widgets:", WorkCause.STOPPED_BY(by="alice"), 'It said "no".'))
    Work.objects.create(kind="eval", key="1", queue="evals", error=Cause(error))
    stored = Work.objects.exclude(error="").get().error
    assert stored == 'widgets: Stopped by alice. It said "no".'
    assert (stored.parameters_of(WorkCause.STOPPED_BY)["by"], stored.has(WorkCause.TOO_OLD)) == ("alice", False)
    with translation.override("zh-hans"):
        assert stored.worded() == 'widgets: 已被 alice 停止。It said "no".'


def test_words_that_read_like_a_code_are_none():
    coded = WorkCause.STOPPED_BY(by="alice")
    for words in (str(coded), '[{"code": "stopped_by", "by": "alice"}]'):
        assert (Cause(words).has(WorkCause.STOPPED_BY), Cause(words).includes(coded)) == (False, False)
    assert Cause("Before.", coded).includes(coded)
    assert not Cause(WorkCause.STOPPED_BY(by="bob")).includes(coded)
    assert Cause("Slack is down. It said 502.").includes("Slack is down.")


def test_cleaning_reaches_parameters_and_words_but_no_code():
    cleaned = Cause(WorkCause.STOPPED_BY(by="stopped"), "stopped").cleaned(lambda words: words.replace("stopped", "x"))
    assert cleaned.clauses == [{"code": "stopped_by", "by": "x"}, "x"]


def test_code_of_a_kind_that_was_removed_is_shown_as_it_is():
    assert Cause([{"code": "slack_down", "team": "acme"}, "It said 502."]) == "slack_down It said 502."


def test_record_on_disk_keeps_codes_and_plain_words():
    record = Environment(notes=(WorkCause.TOO_OLD(), "Plain words."))
    notes = Environment.model_validate_json(record.model_dump_json()).notes
    assert [each.clauses for each in notes] == [[{"code": "too_old"}], ["Plain words."]]
