"""Which commits are candidates, what their requests say, and which commands may run their tests."""

import pytest

from executor.environment.repository import Repository
from executor.git.command import present_in
from executor.rehearsal import commands, past_repository
from executor.rehearsal.past_fixes import PastFixes, describe
from executor.setup_plan import Project
from superagent.config.schema import RepositorySettings
from superagent.core.ports.forge import Remote, Workplace
from superagent.core.rehearsals.causes import PassedOver
from tests.support.environment.setup_plans import tree_of
from tests.support.past_fixes import BUGGY, check_of, fix_of
from tests.support.user_repository import commit, git, new_repository

LARGE = {"large.py": "x = 1\n" * 501}


@pytest.fixture
def local(tmp_path):
    return new_repository(tmp_path / "project", BUGGY)


@pytest.fixture
def base(tmp_path):
    return tree_of(tmp_path, {"web/package.json": '{"scripts": {"test": "npm run unit && tsc", "unit": "jest --ci"}}'})


def head(local):
    return git(local, "rev-parse", "HEAD")


def merge(local, message, *changes):
    git(local, "checkout", "-B", "topic")
    for files in changes:
        commit(local, files)
    git(local, "checkout", "main")
    git(local, "merge", "--no-ff", "-m", message, "topic")


def test_candidates_change_code_and_tests_and_the_others_are_counted(local):
    commit(local, fix_of("one") | {"uv.lock": "x\n" * 900, "README.md": "x\n" * 900})
    wanted = head(local)
    for files in ({"two.py": "# only code"}, check_of("two") | {"CHANGES.rst": "x"}, LARGE | check_of("three")):
        commit(local, files)
    fixes = PastFixes(local / ".git", head(local))
    assert [(each.commit, each.position) for each in fixes.found] == [(wanted, 3)]
    reasons = ["WITHOUT_TESTS", "WITHOUT_CODE", "TOO_LARGE_FOR_A_FIX", "WITHOUT_PARENT"]
    assert fixes.passed_over == {PassedOver[each]: 1 for each in reasons}


def test_commit_that_calls_itself_other_work_is_no_fix(local):
    titles = {"one": "feat(api): return the name", "two": "Refactor the module to fix its name", "three": "Name it"}
    for name, title in titles.items():
        commit(local, fix_of(name))
        git(local, "commit", "--amend", "-m", title)
    fixes = PastFixes(local / ".git", head(local))
    assert ([each.position for each in fixes.found], fixes.passed_over[PassedOver.SAYS_IT_IS_NO_FIX]) == ([0, 1], 1)


def test_merge_is_one_fix_with_its_commits_words_unless_it_is_too_large(db, local):
    before = head(local)
    merge(local, "Merge pull request #7 from x/topic\n\nReturn the name", check_of("one"), {"one.py": "# fixed"})
    merge(local, "Merge the release", fix_of("two"), LARGE)
    inside, merged = PastFixes(local / ".git", head(local)).found
    assert describe(local / ".git", inside).title == "Write two.py, test_two.py"
    described = describe(local / ".git", merged)
    assert (merged.base, described.title) == (before, "Return the name")
    assert described.message == "Return the name\n\nWrite test_one.py\n\nWrite one.py"
    assert "#7" in described.references


def test_past_mirror_has_no_later_object_or_tag_and_its_layers_never_go_back(local, tmp_path, settings):
    settings.WORK_DIRECTORY = tmp_path
    commits = []
    for name in ("one", "two", "three"):
        commit(local, fix_of(name))
        git(local, "tag", "-a", "-m", name, name)
        commits.append(head(local))
    whole = Repository(Workplace("", "project"), None, Remote("", "", "", "main"), local / ".git")

    def at(number):
        past = past_repository.at(commits[number], whole, tmp_path / "past")
        assert present_in(past.mirror, commits) == set(commits[: number + 1])
        assert len(git(past.mirror, "tag").split()) == number + 1
        return past

    at(0).layers.mkdir()
    assert at(2).layers.exists()
    assert not at(1).layers.exists()


@pytest.mark.parametrize(
    ("ecosystem", "whole", "path", "narrow"),
    [
        ("python", "python -m pytest", "tests/test_a b.py", "python -m pytest 'tests/test_a b.py'"),
        ("python", "python manage.py test", "shop/tests.py", "python manage.py test shop.tests"),
        ("python", "python -m unittest discover -s t", "t/test_a.py", "python -m unittest discover -s t -p test_a.py"),
        ("npm", "CI=true npm test", "src/a.spec.ts", "CI=true npm test -- src/a.spec.ts"),
        ("npm", "yarn test", "test/a.js", "yarn test test/a.js"),
        ("go", "go test ./...", "cart/a_test.go", "go test ./cart"),
        ("cargo", "cargo test", "tests/cart.rs", "cargo test --test cart"),
        (
            "maven",
            "mvn test",
            "src/test/java/CartTest.java",
            "mvn test -Dtest=CartTest -Dsurefire.failIfNoSpecifiedTests=false",
        ),
    ],
)
def test_command_for_the_fixs_files_comes_before_the_teams_and_the_suite(base, ecosystem, whole, path, narrow):
    projects = [Project(directory=".", ecosystem=ecosystem, manager="", tests=(whole,))]
    settings = RepositorySettings(kind="local", verify=["make check"])
    assert commands.for_tests([path, "tests/data.json"], projects, settings, base) == [narrow, "make check", whole]


def test_tests_run_in_the_project_that_has_them_and_without_the_scripts_other_steps(base):
    projects = [
        Project(directory=".", ecosystem="python", manager="", tests=("python -m pytest",)),
        Project(directory="web", ecosystem="npm", manager="", tests=("npm test",)),
    ]
    found = commands.for_tests(["web/a.test.js"], projects, RepositorySettings(kind="local"), base)
    assert found == ["cd web && CI=true jest --ci a.test.js", "cd web && npm test"]


def test_without_a_manifest_a_script_of_checks_is_run_by_itself(tmp_path):
    files = {"test.sh": "sh greet.sh", "test_plain.py": "assert 1", "test_functions.py": "def test_a(): pass"}
    found = commands.for_tests(list(files), [], RepositorySettings(kind="local"), tree_of(tmp_path, files))
    assert found[-1] == "(bash ./test.sh) && (python3 ./test_plain.py)"
