from django.db.models import Func, OuterRef, Subquery, TextField
from django.db.models.functions import Coalesce

from superagent.core.threads.models import Alias


def sender_name(path: str = "") -> Func:
    """`Trigger.sender_name` for a list's own query, given the path to the Trigger, such as `mandate__trigger__`."""
    known = Alias.objects.filter(source=OuterRef(f"{path}source"), actor_id=OuterRef(f"{path}actor_id")).exclude(
        name=""
    )
    return Coalesce(Subquery(known.values("name")), f"{path}actor_name", output_field=TextField())
