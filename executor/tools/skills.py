from pydantic import Field

from executor.tools.tool import Result, Tool, ToolError
from executor.workspace import Workspace
from prompts import versions
from superagent.config.text import Text


class LoadSkill(Tool):
    """Read one of the team's skills, which your instructions list: how this team wants some kind of work done."""

    name = "load_skill"
    skill: Text = Field(alias="name")

    def run(self, workspace: Workspace) -> Result:
        skills = versions.current().skills
        if skill := skills.get(self.skill.strip()):
            return Result(skill.text)
        raise ToolError(f"There is no such skill. The team has: {', '.join(skills) or 'none'}.")
