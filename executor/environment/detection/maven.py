"""Detecting Maven projects and their modules."""

from xml.etree import ElementTree

from pydantic import BaseModel

from executor.environment.detection import version_notes
from executor.environment.detection.detection_state import Detected, Folder
from executor.setup_plan import Project, SetupStep

MANIFESTS = ("pom.xml",)
MAVEN = "mvn --batch-mode --no-transfer-progress"
# Surefire downloads its provider only once it has found a test class, so this selects every class and no method.
# Unlike `dependency:go-offline`, such a run needs only the plugins that the tests need.
NO_TEST = "'-Dtest=*#noSuchTest' -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false"
JAVA_PROPERTIES = ("maven.compiler.release", "maven.compiler.source", "maven.compiler.target", "java.version")


class Pom(BaseModel):
    modules: list[str]
    properties: dict[str, str]


def read(folder: Folder) -> Detected:
    project = Project(directory=folder.directory, ecosystem="maven", manager="Maven")
    if not (pom := folder.parse("pom.xml", Pom, _load)):
        return Detected(project, ["*"])
    found = folder.survey.toolchains.versions
    if missing := [tool for tool in ("Java", "Maven") if tool.lower() not in found]:
        version_notes.note_missing(folder, "pom.xml", missing[0])
        return Detected(project, pom.modules)
    named = (pom.properties.get(name, "") for name in JAVA_PROPERTIES)
    if least := next((each.removeprefix("1.") for each in named if each[:1].isdecimal()), None):
        version_notes.note_if_unmet(
            folder, "pom.xml", "Java", found["java"].removeprefix("1."), f">={least}", shown=least
        )
    commands = {
        "steps": (SetupStep(command=f"{MAVEN} --fail-at-end test {NO_TEST} -Dmaven.test.failure.ignore=true"),),
        "tests": (f"{MAVEN} test",),
        "install": f"{MAVEN} test-compile",
    }
    return Detected(project.model_copy(update=commands), pom.modules)


def _load(text: str) -> dict[str, object]:
    root = ElementTree.fromstring(text.lstrip())
    if root.tag.rpartition("}")[2] != "project":
        raise ValueError("Its root is not <project>.")
    modules = [(each.text or "").strip().removesuffix("/pom.xml") for each in root.iterfind(".//{*}modules/{*}module")]
    properties = {each.tag.rpartition("}")[2]: (each.text or "").strip() for each in root.iterfind("{*}properties/*")}
    return {"modules": modules, "properties": properties}
