"""The name of a Trigger's sender, as an expression for a list's query."""

from django.db.models import Func, OuterRef, Subquery, TextField
from django.db.models.functions import Coalesce

from superagent.core.threads.models import Alias


def sender_name(path: str = "") -> Func:
    """Returns `Trigger.sender_name` as an expression. `path` leads to the Trigger, like `mandate__trigger__`."""
    known = Alias.objects.filter(source=OuterRef(f"{path}source"), actor_id=OuterRef(f"{path}actor_id"))
    return Coalesce(Subquery(known.exclude(name="").values("name")), f"{path}actor_name", output_field=TextField())
