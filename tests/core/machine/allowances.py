"""The invariant on how much is said: the design's table of allowances, held against what was received."""

from collections import Counter, defaultdict


def no_allowance_exceeded(history):
    for key, times in Counter(post.key for post in history.posts if post.key).items():
        assert times == 1, f"the message {key} was posted {times} times"
    groups = defaultdict(list)
    for post in history.posts:
        if post.thread:
            groups[post.job, post.purpose, post.thread].append(post)
    for (job, purpose, thread), posts in groups.items():
        assert not job or thread in job.threads, f"{job.name} spoke in {thread}, which is not its own"
        assert purpose in CHECKS, f"{purpose} is never posted"
        assert CHECKS[purpose](history, posts), f"too many of {purpose} in {thread} for {job.name if job else 'host'}"
    for job in history.jobs.values():
        rounds = [post.words.round for post in history.posts if post.job is job and post.purpose == "question"]
        assert len(set(rounds)) == len(rounds), f"{job.name} had two questions open"
    for message in history.messages:
        assert message.was_explicit or not (message.post and message.post.reactions), f"{message} got a reaction"


def _one_for_each(posts, messages_for):
    """Whether each Post can have a message of its Thread to itself, out of those that it could have been for."""
    counts = sorted(sum(each.thread == post.thread for each in messages_for(post)) for post in posts)
    return all(count > position for position, count in enumerate(counts))


def _one_per_explicit_request(history, posts):
    return _one_for_each(posts, lambda post: [each for each in _known_to(history, post) if each.was_explicit])


def _one_per_request(history, posts):
    def requests(post):
        return [each for each in _known_to(history, post) if each.was_explicit or each is post.job.request]

    return _one_for_each(posts, requests)


def _one_per_owned_message(history, posts):
    messages = [post.words.to for post in posts]
    in_place = all(post.words.to in post.words.read and post.words.to.thread == post.thread for post in posts)
    return in_place and len(set(messages)) == len(messages)


def _one_per_pull_request(history, posts):
    return len(posts) <= sum(since == 0 for since in posts[0].job.threads.values())


def _known_to(history, post):
    return post.words.read if post.words else history.messages


CHECKS = {
    "acknowledgement": _one_per_explicit_request,
    "answer": _one_per_owned_message,
    "ready": _one_per_request,
    "blocked": _one_per_request,
    "failed": _one_per_request,
    "dropped": _one_per_explicit_request,
    "question": lambda history, posts: True,  # counted for each Ticket, across its Threads
    "closing": _one_per_pull_request,
    "cannot start": _one_per_explicit_request,
    "cannot do": _one_per_explicit_request,
    "duplicate": _one_per_explicit_request,
}
