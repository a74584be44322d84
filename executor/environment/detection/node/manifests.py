"""What set-up reads of package.json and pnpm-workspace.yaml."""

from typing import Annotated

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict
from pydantic.alias_generators import to_camel

from executor.environment.detection.detection_state import Folder


def _only_texts(value: object) -> object:
    """Keeps only a table's strings. npm ignores a comment written as a list, and the old list form of `engines`."""
    if isinstance(value, dict):
        return {name: each for name, each in value.items() if isinstance(each, str)}
    return {} if value is None or isinstance(value, list) else value


def _patterns(value: object) -> object:
    return (value.get("packages") if isinstance(value, dict) else value) or []


Texts = Annotated[dict[str, str], BeforeValidator(_only_texts)]
Patterns = Annotated[list[str], BeforeValidator(_patterns)]


LONGEST_YAML = 50_000  # the parser takes a second for about 100,000 characters


class Package(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    scripts: Texts = {}
    dependencies: Texts = {}
    dev_dependencies: Texts = {}
    engines: Texts = {}
    workspaces: Patterns = []
    package_manager: str = ""


class PnpmWorkspace(BaseModel):
    packages: Patterns = []


def members(folder: Folder, package: Package) -> list[str]:
    workspace = folder.parse("pnpm-workspace.yaml", PnpmWorkspace, load_yaml)
    return [*package.workspaces, *(workspace.packages if workspace else [])]


def load_yaml(text: str) -> object:
    if len(text) > LONGEST_YAML:
        raise ValueError(f"It has over {LONGEST_YAML:,} characters.")
    return yaml.safe_load(text) or {}
