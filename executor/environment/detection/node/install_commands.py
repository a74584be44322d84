"""The commands by which npm, pnpm and Yarn install a project's dependencies."""

import re
from dataclasses import dataclass
from typing import assert_never

from executor.environment.detection.detection_state import Folder
from executor.environment.detection.node.managers import ChosenManager, Manager
from executor.environment.detection.shell import quoted, with_rescue
from executor.environment.registries.client_settings import QUIET_NPM

WITHOUT_SCRIPTS = "The packages were then installed without their install scripts."
MOST_REGISTRIES = 10
# Husky would make the project's git hooks run on the worker's commits.
QUIET = {"HUSKY": "0"} | QUIET_NPM
# Matches the registry in a file's address in yarn.lock: the part before the package's name.
_REGISTRY = re.compile(r'(?m)^ +resolved "(https?://[\w.:/-]{1,200}?)/(?:@[\w.-]+(?:/|%2[fF]))?[\w.-]+/-/', re.ASCII)
_CREDENTIAL = re.compile(r"(?i)token|auth|pass|secret|key|_pat$")


@dataclass(frozen=True)
class InstallCommands:
    set_up: str
    install: str
    add: str
    variables: dict[str, str]


def commands(folder: Folder, choice: ChosenManager, *, is_other_node: bool) -> InstallCommands:
    """Returns commands that cope with a stale lock file. The worker's commands add no lock file to a project."""
    variables = QUIET | ({"npm_config_engine_strict": "false"} if is_other_node else {})
    match choice.manager:
        case Manager.NPM:
            return _npm(folder, choice, variables)
        case Manager.PNPM:
            return _pnpm(folder, choice, variables)
        case Manager.YARN:
            return _yarn(folder, choice, is_other_node=is_other_node)
        case Manager.BERRY:
            install = "yarn install --no-immutable"
            # Unlike `--mode=skip-build`, the variable is known to Yarn 2.
            set_up = with_rescue(folder, install, [f"YARN_ENABLE_SCRIPTS=0 {install}"], WITHOUT_SCRIPTS)
            variables = QUIET | _unused_tokens(folder) | {"YARN_ENABLE_TELEMETRY": "0"}
            return InstallCommands(set_up, "yarn install", "yarn add NAME", variables)
    assert_never(choice.manager)


def _npm(folder: Folder, choice: ChosenManager, variables: dict[str, str]) -> InstallCommands:
    # This installs the locked versions as `npm ci` does, but keeps what an earlier commit's set-up installed.
    install = "npm install --no-save"
    lenient = f"{install} --legacy-peer-deps"
    usual = "npm install" if choice.lock else "npm install --no-package-lock"
    set_up = with_rescue(folder, f"{install} || {lenient}", [f"{lenient} --ignore-scripts"], WITHOUT_SCRIPTS)
    return InstallCommands(set_up, usual, f"{usual} NAME", variables)


def _pnpm(folder: Folder, choice: ChosenManager, variables: dict[str, str]) -> InstallCommands:
    install = "pnpm install --no-frozen-lockfile --config.confirmModulesPurge=false"
    unlocked = "" if choice.lock else " --no-lockfile"
    # Set-up has chosen the release, so pnpm must neither fetch another nor refuse to run.
    chosen = {"npm_config_manage_package_manager_versions": "false", "COREPACK_ENABLE_STRICT": "0"}
    set_up = with_rescue(folder, f"{install}{unlocked}", [f"{install}{unlocked} --ignore-scripts"], WITHOUT_SCRIPTS)
    return InstallCommands(set_up, f"pnpm install{unlocked}", f"pnpm add{unlocked} NAME", variables | chosen)


def _yarn(folder: Folder, choice: ChosenManager, *, is_other_node: bool) -> InstallCommands:
    install = "yarn install --pure-lockfile --non-interactive --ignore-engines"
    set_up = with_rescue(folder, install, [f"{install} --ignore-scripts"], WITHOUT_SCRIPTS)
    if replacements := _mirror_replacements(folder):
        # Like any change to a tracked file, this is undone after set-up.
        set_up = f"sed -i -f {quoted(folder.write('mirror.sed', replacements))} yarn.lock; {set_up}"
    unlocked = "" if choice.lock else " --no-lockfile"
    variables = QUIET | _unused_tokens(folder) | ({"YARN_IGNORE_ENGINES": "true"} if is_other_node else {})
    return InstallCommands(set_up, f"yarn install{unlocked}", f"yarn add{unlocked} NAME", variables)


def _unused_tokens(folder: Folder) -> dict[str, str]:
    """Returns dummy tokens, as Yarn fails if its settings name an unset variable. The proxy adds the real ones."""
    settings = "\n".join(folder.text(file) for name in (".npmrc", ".yarnrc.yml") if (file := folder.nearest(name)))
    names = [name for name in re.findall(r"\$\{([A-Za-z_]\w{0,99})\}", settings, re.ASCII) if _CREDENTIAL.search(name)]
    return dict.fromkeys(names[:MOST_REGISTRIES], "unused")


def _mirror_replacements(folder: Folder) -> list[str]:
    """Returns sed commands that point yarn.lock at the mirror instead of each registry that nobody configured."""
    if not (mirror := folder.survey.mirror("npm")):
        return []
    configured = folder.text(".npmrc") + folder.text(".yarnrc")
    scoped = "\n".join(line for line in configured.splitlines() if ":registry" in line)
    named = dict.fromkeys(_REGISTRY.findall(folder.text("yarn.lock")))
    foreign = [each for each in named if not folder.survey.is_registry(each) and each not in scoped]
    replacement = re.sub(r"[\\&|]", r"\\\g<0>", mirror.rstrip("/"))
    return [f's|resolved "{each.replace(".", "[.]")}/|resolved "{replacement}/|' for each in foreign[:MOST_REGISTRIES]]
