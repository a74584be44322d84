"""The tool that loads one of the team's or the repository's skills."""

from pydantic import Field

from executor.tools.tool import CloneTool, Result, ToolError
from executor.workspace.workspace import Workspace
from prompts import versions
from superagent.config.text import Text


class LoadSkill(CloneTool):
    """Read one of the team's or the repository's skills, which your instructions list: how some kind of work is to be
    done here."""

    name = "load_skill"
    skill: Text = Field(alias="name")

    def run(self, workspace: Workspace) -> Result:
        name, teams = self.skill.strip(), versions.current().skills
        if name in teams:
            return Result(teams[name].text)
        if name in (kept := workspace.instructions.skills):
            return Result(kept[name].text)
        others = f" The repository has: {', '.join(kept)}." if kept else ""
        raise ToolError(f"There is no such skill. The team has: {', '.join(teams) or 'none'}.{others}")
