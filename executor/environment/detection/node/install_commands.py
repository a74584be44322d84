"""The commands by which npm, pnpm and Yarn install a project's dependencies."""

import re
from dataclasses import dataclass, field
from typing import assert_never

from executor.environment.detection.node.managers import Choice, Manager
from executor.environment.detection.shell import rescued, words
from executor.environment.detection.survey import Folder

WITHOUT_SCRIPTS = "The packages were then installed without their install scripts."
MOST_REGISTRIES = 10
# Husky would make the project's git hooks run on the worker's commits.
QUIET = {"HUSKY": "0", "npm_config_audit": "false", "npm_config_fund": "false", "npm_config_update_notifier": "false"}
# What comes before the package's name in the address of a registry's file.
_REGISTRY = re.compile(r'(?m)^ +resolved "(https?://[\w.:/-]{1,200}?)/(?:@[\w.-]+(?:/|%2[fF]))?[\w.-]+/-/', re.ASCII)
_CREDENTIAL = re.compile(r"(?i)token|auth|pass|secret|key|_pat$")


@dataclass(frozen=True)
class Commands:
    set_up: str
    install: str
    add: str
    variables: dict[str, str] = field(default_factory=dict)


def commands(folder: Folder, choice: Choice, *, is_other_node: bool) -> Commands:
    """Each also copes with a lock file that is out of date. A worker's commands make none where there is none."""
    match choice.manager:
        case Manager.NPM:
            return _npm(folder, choice, is_other_node=is_other_node)
        case Manager.PNPM:
            return _pnpm(folder, choice, is_other_node=is_other_node)
        case Manager.YARN:
            return _yarn(folder, choice, is_other_node=is_other_node)
        case Manager.BERRY:
            install = "yarn install --no-immutable"
            # Unlike `--mode=skip-build`, the variable is known to Yarn 2.
            set_up = rescued(folder, install, [f"YARN_ENABLE_SCRIPTS=0 {install}"], WITHOUT_SCRIPTS)
            variables = QUIET | _unused_tokens(folder) | {"YARN_ENABLE_TELEMETRY": "0"}
            return Commands(set_up, "yarn install", "yarn add NAME", variables)
    assert_never(choice.manager)


def _npm(folder: Folder, choice: Choice, *, is_other_node: bool) -> Commands:
    # It installs the locked versions as `npm ci` does, but keeps what an earlier commit's set-up installed.
    install = "npm install --no-save"
    lenient = f"{install} --legacy-peer-deps"
    usual = "npm install" if choice.lock else "npm install --no-package-lock"
    set_up = rescued(folder, f"{install} || {lenient}", [f"{lenient} --ignore-scripts"], WITHOUT_SCRIPTS)
    return Commands(set_up, usual, f"{usual} NAME", _variables(is_other_node=is_other_node))


def _pnpm(folder: Folder, choice: Choice, *, is_other_node: bool) -> Commands:
    install = "pnpm install --no-frozen-lockfile --config.confirmModulesPurge=false"
    unlocked = "" if choice.lock else " --no-lockfile"
    # The release was chosen here, so pnpm is neither to fetch another nor to refuse.
    chosen = {"npm_config_manage_package_manager_versions": "false", "COREPACK_ENABLE_STRICT": "0"}
    return Commands(
        rescued(folder, f"{install}{unlocked}", [f"{install}{unlocked} --ignore-scripts"], WITHOUT_SCRIPTS),
        f"pnpm install{unlocked}",
        f"pnpm add{unlocked} NAME",
        _variables(is_other_node=is_other_node) | chosen,
    )


def _yarn(folder: Folder, choice: Choice, *, is_other_node: bool) -> Commands:
    install = "yarn install --pure-lockfile --non-interactive --ignore-engines"
    set_up = rescued(folder, install, [f"{install} --ignore-scripts"], WITHOUT_SCRIPTS)
    if replacements := _to_mirror(folder):
        # Like any change to a tracked file, this is undone after set-up.
        set_up = f"sed -i -f {words(folder.write('mirror.sed', replacements))} yarn.lock; {set_up}"
    unlocked = "" if choice.lock else " --no-lockfile"
    lenient = {"YARN_IGNORE_ENGINES": "true"} if is_other_node else {}
    return Commands(
        set_up, f"yarn install{unlocked}", f"yarn add{unlocked} NAME", QUIET | _unused_tokens(folder) | lenient
    )


def _unused_tokens(folder: Folder) -> dict[str, str]:
    """Yarn refuses to run while its settings name a variable that is not set. The proxy adds the real credentials."""
    settings = "\n".join(folder.text(file) for name in (".npmrc", ".yarnrc.yml") if (file := folder.nearest(name)))
    names = [name for name in re.findall(r"\$\{([A-Za-z_]\w{0,99})\}", settings, re.ASCII) if _CREDENTIAL.search(name)]
    return dict.fromkeys(names[:MOST_REGISTRIES], "unused")


def _variables(*, is_other_node: bool) -> dict[str, str]:
    return QUIET | ({"npm_config_engine_strict": "false"} if is_other_node else {})


def _to_mirror(folder: Folder) -> list[str]:
    """sed's commands that give the mirror's address to each registry in yarn.lock that nobody has configured."""
    if not (mirror := folder.survey.mirror("npm")):
        return []
    configured = folder.text(".npmrc") + folder.text(".yarnrc")
    scoped = "\n".join(line for line in configured.splitlines() if ":registry" in line)
    named = dict.fromkeys(_REGISTRY.findall(folder.text("yarn.lock")))
    foreign = [each for each in named if not folder.survey.is_registry(each) and each not in scoped]
    replacement = re.sub(r"[\\&|]", r"\\\g<0>", mirror.rstrip("/"))
    return [f's|resolved "{each.replace(".", "[.]")}/|resolved "{replacement}/|' for each in foreign[:MOST_REGISTRIES]]
