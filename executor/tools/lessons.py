"""The tool with which a worker keeps a lesson."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from executor.tools.speech import Words
from executor.tools.tool import Result, Tool, ToolError
from executor.workspace.ready_clone import TicketWorkspace
from superagent.config.text import Text
from superagent.core.lessons import keeping

PRIVATE = " It was said in private, so it reaches no work in a public repository."
OUTSIDE = "`{path}` is outside your clone. Give paths from the repository's root, like `src/` or `*.md`."


class Remember(Tool):
    """Keep a lasting rule that a person has stated in a request or a direction, so that later Tickets in this
    repository are told of it. Only their exact words can be kept. It posts nothing."""

    name = "remember"
    quotation: Words = Field(description="The sentence that states the rule, copied from their message's `text`.")
    paths: Annotated[list[Text], BeforeValidator(lambda one: [one] if isinstance(one, str) else one or [])] = Field(
        [], description="Files, directories or globs from the root, if it holds only there: `docs/`, `src/**/*.py`."
    )

    def run(self, workspace: TicketWorkspace) -> Result:
        files = workspace.repository.tree.files

        def exists(path: str) -> bool:
            return path in files or any(each.startswith(f"{path}/") for each in files)

        limits = [_from_the_root(each.strip(), workspace) for each in self.paths]
        kept = keeping.keep(workspace.ticket, workspace.lease, self.quotation, limits, exists)
        lesson, start = kept.lesson, "Kept" if kept.is_new else "It was kept already,"
        where = ", ".join(lesson.paths if kept.is_new else lesson.shown_paths) or "some paths"
        scope = where if lesson.paths else "the whole repository"
        return Result(f"{start} as lesson {lesson.id}, for {scope}.{PRIVATE if lesson.is_private else ''}")


def _from_the_root(path: str, workspace: TicketWorkspace) -> str:
    """Any other path that starts with a slash is taken to start at the root, as in a `.gitignore`."""
    layout = workspace.sandbox.layout
    for clone in (str(layout.clone), "$PWD", *(f"{home}/{layout.clone.name}" for home in ("~", "$HOME"))):
        if f"{path}/".startswith(f"{clone}/"):
            return f".{path.removeprefix(clone)}"
    if path.startswith((f"{layout.home}/", "$HOME")):
        raise ToolError(OUTSIDE.format(path=path))
    return path
