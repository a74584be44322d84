import pytest
from github import BadCredentialsException, GithubException, UnknownObjectException


def test_token_belongs_to_the_agent(github, connect):
    user = connect().get_user()
    assert (user.login, user.id) == ("acme-agent", github.agent.id)


def test_other_tokens_are_refused(connect):
    with pytest.raises(BadCredentialsException):
        connect("wrong").get_user().complete()


def test_repository_is_found_in_any_case(connect, repo):
    found = connect().get_repo("ACME/Widgets").complete()
    assert (found.id, found.full_name, found.clone_url) == (repo.id, "acme/widgets", repo.clone_url)
    with pytest.raises(UnknownObjectException):
        connect().get_repo("acme/other").complete()


def test_comment_is_one_write(github, api, issue):
    made = api.get_issue(issue.number).create_comment("On it")
    assert [(each.id, each.user, each.body) for each in issue.comments] == [(made.id, github.agent, "On it")]
    assert github.writes == github.requests
    assert api.get_issue(issue.number).get_comment(made.id).html_url == issue.comments[0].html_url


@pytest.mark.parametrize(("per_page", "pages"), [(30, 4), (100, 2), (500, 2)])
def test_comments_come_in_pages(github, connect, issue, alice, per_page, pages):
    bodies = [issue.comment(alice, str(number)).body for number in range(101)]
    comments = connect(per_page=per_page).get_repo("acme/widgets").get_issue(1).get_comments()
    assert [each.body for each in comments] == bodies
    assert len(github.requests) == pages


def test_overlong_comment_is_refused(api, issue):
    api.get_issue(1).create_comment("字" * 65_536)
    with pytest.raises(GithubException, match="too long") as refusal:
        api.get_issue(1).create_comment("x" * 65_537)
    assert (refusal.value.status, len(issue.comments)) == (422, 1)


def test_repeated_reaction_changes_nothing(github, api, issue, alice):
    comment = issue.comment(alice, "Hello")
    for target in (api.get_issue(1), api.get_issue(1).get_comment(comment.id)):
        assert target.create_reaction("eyes").id == target.create_reaction("eyes").id
    assert [each.status for each in github.writes] == [201, 200, 201, 200]
    assert [(each.user, each.content) for each in issue.reactions + comment.reactions] == [(github.agent, "eyes")] * 2


def test_pull_shares_numbers_with_issues_and_is_found_by_head(api, repo, issue, alice):
    sha = repo.commit("fix", {"a": "1\n"})
    repo.commit("other", {"b": "2\n"})
    made = api.create_pull(base="main", head="acme:fix", title="Fix", body="Why")
    repo.open_pull(alice, "Other", "", head="other")
    assert (made.number, made.head.sha, made.additions) == (2, sha, 1)
    assert [each.number for each in api.get_pulls(head="acme:fix")] == [2]
    assert [each.number for each in api.get_pulls(head="fix")] == [3, 2]


@pytest.mark.parametrize(
    ("head", "base", "error"),
    [
        ("fix", "main", {"code": "custom", "message": "A pull request already exists for acme:fix."}),
        ("main", "fix", {"code": "custom", "message": "No commits between fix and main"}),
        ("missing", "main", {"code": "invalid", "field": "head"}),
        ("fix", "missing", {"code": "invalid", "field": "base"}),
    ],
)
def test_impossible_pull_is_refused_with_a_reason(api, repo, alice, head, base, error):
    repo.commit("fix", {"a": "1"})
    repo.open_pull(alice, "Fix", "", head="fix")
    with pytest.raises(GithubException) as refusal:
        api.create_pull(base=base, head=head, title="Again")
    assert (refusal.value.status, refusal.value.data["errors"]) == (422, [{"resource": "PullRequest", **error}])


def test_draft_is_marked_ready_then_edited_and_closed(github, api, repo):
    repo.commit("fix", {"a": "1"})
    api.create_pull(base="main", head="fix", title="Fix", draft=True)
    api.get_pull(1).mark_ready_for_review()
    api.get_pull(1).edit(title="Better", state="closed")
    (pull,) = repo.pulls
    assert (pull.draft, pull.title, pull.state) == (False, "Better", "closed")
    assert [each.payload["action"] for each in github.deliveries] == ["opened", "ready_for_review", "edited", "closed"]
    assert (list(api.get_pulls()), [each.number for each in api.get_pulls(state="all")]) == ([], [1])


def test_merge_reaches_the_base_and_cannot_be_undone(api, repo, alice):
    repo.commit("fix", {"a": "1"})
    pull = repo.open_pull(alice, "Fix", head="fix")
    repo.commit("main", {"b": "2"})
    [closed] = pull.merge(alice)
    assert (closed.payload["action"], closed.payload["pull_request"]["merged"]) == ("closed", True)
    assert (repo.read("main", "a"), repo.read("main", "b")) == ("1", "2")
    assert pull.set_state("open", alice) == []
    [listed] = api.get_pulls(state="closed")
    assert listed.merged_at
    assert (api.get_pull(1).merged_by.login, listed.merge_commit_sha) == ("alice", repo.head("main"))


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ('repo:acme/widgets is:issue "typo" "FIX"', ["Typo"]),
        ("repo:acme/widgets is:pull-request typo", ["Mend the typo"]),
        ("repo:acme/widgets repo:acme/vault is:issue typo", ["Typo", "Secret typo"]),
        ('repo:acme/widgets is:issue "repo:acme/vault"', []),
    ],
)
def test_search_obeys_qualifiers_outside_quotes(github, connect, repo, issue, alice, query, titles):
    repo.commit("fix", {"a": "1"})
    repo.open_pull(alice, "Mend the typo", head="fix")
    github.create_repository("acme/vault", {}).open_issue(alice, "Secret typo")
    assert [each.title for each in connect().search_issues(query)] == titles
