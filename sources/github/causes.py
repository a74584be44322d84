"""The codes of the Causes that a GitHub Source stores."""

from superagent.config.causes import Code
from superagent.config.fields import gettext_noop as _


class EventCause(Code):
    """Why a GitHub webhook's Delivery had its outcome."""

    UNUSED_EVENT = _("this kind of event is not used")
    UNKNOWN_REPOSITORY = _("no Source of this account has the repository {repository}")
    NAME_CHANGED_HANDS = _("{full_name} is not the repository that had this name when its Source was made")
    OF_NO_SOURCE = _("it concerns no Source")
    ACCESS_WILL_BE_READ = _("access to the repository will be looked at again")
    PULL_WILL_BE_READ = _("the pull request will be read again")
    AWAITS_LOGIN = _("waits for the agent's login to be looked up")
    AWAITS_REVIEW = _("it will be taken with the rest of its review")
    OTHER_LABEL = _("the label is not the agent's")
    OTHER_ASSIGNEE = _("the assignee is not the agent")
    TRANSFERRED = _("the issue was transferred; its text is no new request")
    OWN_ACT = _("the agent's own act")
    OWN_EDIT = _("nobody but the agent changed any text")
    CI_NOT_RECEIVED = _("the Source does not receive `ci`")
    RUN_PASSED = _("the run did not fail, or a later one has passed")
    STREAK_STORED = _("this streak of failures is already stored")


class AccessCause(Code):
    """Whether GitHub can be reached, and the remedy where it cannot."""

    GITHUB_DOWN = _("GitHub is out of reach.")
    WAITS_FOR_GITHUB = _("Its work waits, and goes on by itself.")
    RATE_LIMIT_SPENT = _("GitHub's rate limit for the account {account} is spent.")
    WAITS_UNTIL = _("Its work waits until {until} UTC, and then goes on by itself.")
    UNREACHABLE = _("The Source {source} cannot reach {name}.")
    GIVE_ACCESS = _("Give the agent's account access to it, correct the Source's repository, or switch the Source off.")
    REPLACED = _("{name} is no longer the repository that the Source {source} had.")
    MAKE_NEW_SOURCE = _("Nothing is done there. If it is yours, switch that Source off and make a new one for it.")
    BAD_TOKEN = _("GitHub does not accept the token of the account {account}.")
    RENEW_TOKEN = _("It may have expired. Give the account a valid token.")
    BAD_MERGE_TOKEN = _("GitHub does not accept the merge_token of the account {account}.")
    BAD_APP = _("GitHub does not accept the App of the account {account}.")
    CHECK_THE_APP = _("Check its app_id and private_key, and this machine's clock.")
    APP_SUSPENDED = _("The GitHub App of the account {account} is suspended for {owner}.")
    UNSUSPEND = _("Unsuspend it in the installation's settings.")
    APP_NOT_INSTALLED = _("The GitHub App of the account {account} is not installed on {name}.")
    INSTALL_THE_APP = _("Install it there, or switch the Source {source} off.")
    MAY_NOT_RERUN = _("The agent's account may not rerun jobs. A person can give it the permission Actions: write.")
    REACHED = _("{login} reaches {repository}.")
    READ_ONLY = _("{login} can read {repository}, but not push. Give it write access.")
    ARCHIVED = _("{repository} is archived, so nobody can write there. Unarchive it, or choose another.")
    WRONG_LOGIN = _(
        "The account {account} has the Login {login}, but GitHub knows its credentials as {real}, so mentions of "
        "@{real} are not heard. Correct the Login, or leave it empty to have it looked up."
    )
    HEARS_NOTHING = _(
        "The account {account} has no webhook secret and does not poll, so no mention is heard. Set the seconds "
        "between polls, or add a webhook."
    )
    AGENT_IS_LISTED = _(
        "{source}: {login} is the agent's own account, and all that it writes is dropped. If that is you, give the "
        "agent an account of its own, or create an App. Otherwise allow somebody else."
    )
    BOTS_ARE_LISTED = _("{source}: a bot's mention is never a request, and these count as bots: {names}. List people.")
    ORGANIZATIONS_ARE_LISTED = _(
        "{source}: an organization writes no mentions, and these are organizations: {names}. List people, or allow a "
        "group."
    )
    MENTION_HERE = _("Mention @{login} in a new issue or comment in {repository}.")
    MENTION_LATER = _("The agent's name in {repository} has not been looked up yet.")
    KNOWN_LOGINS = _("{source}: GitHub knows {names}.")
    UNKNOWN_LOGINS = _("{source}: GitHub has no account called {names}. Correct the spelling.")
