"""Results that are kept by tree on the work volume, so that nothing runs again after a crash or for another Ticket."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from pydantic import ValidationError

from executor.directories import RESULT_SECONDS
from executor.evidence.checkouts import Checkouts, Version
from executor.git.merge_trees import tree_of
from executor.locks import exclusive_unless_frozen
from executor.setup_plan import Record

DOUBTFUL_SECONDS = 3600


class KeptResult(Record):
    is_doubtful: bool = False  # set-up had failed in part, or the services, which may pass

    def seconds_to_keep(self) -> int:
        return DOUBTFUL_SECONDS if self.is_doubtful else RESULT_SECONDS


R = TypeVar("R", bound=KeptResult)


def find_or_make(
    checkouts: Checkouts,
    version: Version,
    asked: object,
    kind: type[R],
    make: Callable[[], R],
    *,
    keeps: Callable[[R], int] = KeptResult.seconds_to_keep,
) -> R:
    """Returns the result of what is `asked` of these files under today's settings. A rival waits for the first."""
    sandboxes, settings, set_up = checkouts.sandboxes, checkouts.settings, checkouts.set_up
    trees = [tree_of(checkouts.kept, each) for each in (version.commit, version.installed_from) if each]
    surroundings = [settings.services, settings.allowed_hosts, settings.downloads, settings.verify_timeout_seconds]
    facts = json.dumps([kind.__name__, trees, asked, surroundings, set_up.key, set_up.remedies])
    file = sandboxes.repository.results / f"{hashlib.sha256(facts.encode()).hexdigest()}.json"
    with exclusive_unless_frozen(file.with_suffix(".lock"), sandboxes.lease) as require_held:
        with suppress(FileNotFoundError, ValidationError):  # one that a crash has cut short is made again
            found = kind.model_validate_json(file.read_bytes())
            if time.time() - file.stat().st_mtime < keeps(found):
                return found
        made = make().model_copy(update={"is_doubtful": checkouts.was_partial})
        require_held()
        file.write_text(made.model_dump_json(), encoding="utf-8")
        return made
