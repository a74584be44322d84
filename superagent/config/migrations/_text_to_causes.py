"""For migrations: turns a text column into a CauseField. Released migrations use it, so it must not change."""

import re
from typing import Any

from django.db import migrations
from django.db.models import Case, F, Q, TextField, Value, When
from django.db.models.functions import Cast, JSONArray, JSONObject, Length, Substr
from django.db.models.lookups import GreaterThan

from superagent.config.causes import CauseField


def text_to_causes(model: str, column: str, known: dict[str, dict[str, str]], **options: Any) -> list[Any]:
    """A `known` sentence, with at most one parameter, becomes its clause. Any other text is kept as plain words."""

    def convert(apps: Any, editor: Any) -> None:
        cases = [When(**{column: ""}, then=Value("[]"))]
        for sentence, clause in known.items():
            parts: dict[str, Any] = {name: Value(value) for name, value in clause.items()}
            matches = Q(**{column: sentence})
            if found := re.fullmatch(r"(.*)\{(\w+)\}(.*)", sentence):
                start, parameter, end = found.groups()
                matches = Q(**{f"{column}__startswith": start, f"{column}__endswith": end})
                matches &= Q(GreaterThan(Length(column), len(start + end)))  # or the two could overlap
                parts[parameter] = Substr(column, len(start) + 1, Length(column) - len(start + end))
            cases.append(When(matches, then=Cast(JSONArray(JSONObject(**parts)), TextField())))
        words = Cast(JSONArray(F(column)), TextField())
        apps.get_model(model).objects.update(**{column: Case(*cases, default=words, output_field=TextField())})
        editor.connection.check_constraints([])  # PostgreSQL alters no table that has deferred checks pending

    field = migrations.AlterField(model.partition(".")[2], column, CauseField(**options))
    return [migrations.RunPython(convert, migrations.RunPython.noop), field]
