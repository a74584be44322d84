"""Moving every stored secret from one secret key to another."""

import uuid

from django.contrib.sessions.models import Session
from django.db import transaction

from superagent.config.models import Configuration, IssuedSecret
from superagent.config.secrets import LOST, key_fingerprint, lost_in, read_with, seal, with_sealed
from superagent.ops.models import UnsentForm


@transaction.atomic
def reseal(*, old: str, new: str) -> list[str]:
    """Marks what the old key cannot read as lost, and returns the configuration's keys of all lost secrets.

    From the commit on, a process with any key but the new one can store no secret.
    """

    def moved(sealed: str) -> str:
        return LOST if (secret := read_with(old, sealed)) is None else seal(secret, new)

    row, _ = Configuration.objects.select_for_update().get_or_create(id=1)
    row.document, row.revision = with_sealed(row.document, lambda _key, sealed: moved(sealed)), uuid.uuid4()
    row.key_fingerprint, row.next_key = key_fingerprint(new), ""
    row.save()
    for issued in IssuedSecret.objects.all():
        IssuedSecret.objects.filter(id=issued.id).update(sealed=moved(issued.sealed))
    IssuedSecret.objects.filter(sealed=LOST).delete()
    Session.objects.all().delete()  # they are signed with the key
    UnsentForm.objects.all().delete()  # and these are encrypted with it
    return lost_in(row.document)
