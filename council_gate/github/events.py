"""From a workflow's event to the two commits that it is about."""

import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

from council_gate.domain.errors import GateError
from council_gate.domain.frozen import Frozen
from council_gate.github.payloads import Pull, Repository, Sha, User, parse
from council_gate.github.repository import Repo
from council_gate.github.status import StatusPlace

T = TypeVar("T")


class Target(NamedTuple):
    repo: Repo
    head: str
    base: str | None
    """The change starts at its merge base with `head`. None for a repository's first push."""
    policy: str | None
    """The commit whose config and rubrics apply."""
    pull: Pull | None = None
    """The pull request under review. Only it is ever commented on."""
    queued: Pull | None = None
    """The pull request that a merge queue's commit was made from."""
    ref: str = ""
    """What was pushed to."""
    rewritten: bool = False
    """`head` replaced `base`, so the change starts at `base` itself."""
    note: str = ""
    status: StatusPlace | None = None
    new_code: bool = False
    """The event brought commits, so members will probably be asked."""

    @property
    def label(self) -> str:
        return self.repo.name + (f"#{self.pull.number}" if self.pull else f"@{self.head[:7]}")


class Superseded(GateError):
    """The pull request has moved on. Nothing may be posted for it by this run."""


class Ambiguous(GateError):
    """Several pull requests would share one commit status."""

    def __init__(self, message: str, pulls: Sequence[Pull] = ()) -> None:
        super().__init__(message)
        self.pulls = pulls


class _PullEvent(Frozen):
    action: str = ""
    pull_request: Pull


class _Commented(Frozen):
    number: int
    pull_request: object = None


class _CommentEvent(Frozen):
    issue: _Commented


class _Sent(Frozen):
    sender: User


class _Group(Frozen):
    base_sha: Sha
    base_ref: str
    head_sha: Sha
    head_ref: str


class _GroupEvent(Frozen):
    merge_group: _Group
    repository: Repository


class _Commit(Frozen):
    id: Sha


class _Push(Frozen):
    ref: str
    before: Sha
    after: Sha
    forced: bool = False
    head_commit: _Commit | None = None
    repository: Repository


class _WorkflowRun(Frozen):
    event: str
    head_sha: Sha
    head_branch: str
    head_repository: Repository


class _WorkflowEvent(Frozen):
    workflow_run: _WorkflowRun


def event_target(repo: Repo, env: Mapping[str, str], sets_status: bool) -> Target:
    """A status goes to the live head. A job's own check belongs to the commit of its event."""
    name = env.get("GITHUB_EVENT_NAME", "")
    if name not in _EVENTS:
        raise GateError(
            f"The event '{name}' names no change to review. Run the workflow on one of "
            f"{', '.join(_EVENTS)}, or choose the change with --pr or --base."
        )
    target = _EVENTS[name](repo, env)
    if target.pull and name.startswith("pull_request") and not sets_status:
        confirm_unmoved(_payload(_PullEvent, env).pull_request, target.pull)
    return target


def commenter(env: Mapping[str, str], sets_status: bool) -> str | None:
    """Whose comment started this run, which has the secrets whoever that was.

    Where a job's own check gates, a review's event must give the verdict, or it would turn red.
    """
    name = env.get("GITHUB_EVENT_NAME")
    if name in _COMMENT_EVENTS or (name == "pull_request_review" and sets_status):
        return _payload(_Sent, env).sender.login
    return None


def pull_target(repo: Repo, pull: Pull, base: str | None = None) -> Target:
    if pull.base.repo and pull.base.repo.full_name:
        repo = Repo(repo.client, pull.base.repo.full_name)  # Its name now, if it was renamed.
    base = base or repo.base_of(pull)
    return Target(repo, pull.head.sha, base, policy=base, pull=pull, status=StatusPlace.of(pull))


def confirm_unmoved(pull: Pull, now: Pull) -> None:
    if now.position != pull.position:
        raise Superseded(
            f"Pull request #{pull.number} has moved from {pull.head.sha[:7]} into {pull.base.ref} "
            f"to {now.head.sha[:7]} into {now.base.ref}, so this run gives no verdict. A run that "
            "starts after that change will."
        )


def _payload(shape: type[T], env: Mapping[str, str]) -> T:
    try:
        data = Path(env.get("GITHUB_EVENT_PATH", "")).read_bytes()
    except OSError as error:
        raise GateError(
            f"The event file in GITHUB_EVENT_PATH cannot be read ({error.strerror}). In a "
            "container, mount it; or choose the change with --pr."
        ) from None
    return parse(shape, data, "The event in GITHUB_EVENT_PATH")


def _pull_request(repo: Repo, env: Mapping[str, str]) -> Target:
    event = _payload(_PullEvent, env)
    told = event.pull_request
    with ThreadPoolExecutor(1) as pool:
        base = pool.submit(repo.base_of, told)
        pull = repo.pull(told.number)
    same_base = (pull.state, pull.base.ref) == (told.state, told.base.ref)
    target = pull_target(repo, pull, base.result() if same_base else None)
    return target._replace(new_code=event.action in ("opened", "synchronize") and not pull.draft)


def _issue_comment(repo: Repo, env: Mapping[str, str]) -> Target:
    issue = _payload(_CommentEvent, env).issue
    if not issue.pull_request:
        raise GateError(
            f"#{issue.number} is an issue, with no change to review. Give the job the condition "
            "`github.event.issue.pull_request`."
        )
    return pull_target(repo, repo.pull(issue.number))


def _merge_group(repo: Repo, env: Mapping[str, str]) -> Target:
    event = _payload(_GroupEvent, env)
    group = event.merge_group
    branch = group.base_ref.removeprefix("refs/heads/")
    number = re.search(r"/pr-(\d+)-[0-9a-f]+$", group.head_ref)
    with ThreadPoolExecutor(1) as pool:
        # base_sha may hold pull requests that are ahead in the queue and not yet merged.
        tip = pool.submit(repo.tip, branch)
        queued = repo.pull(int(number[1])) if number else None
    policy = tip.result() or group.base_sha
    status = StatusPlace.into(group.head_sha, branch, event.repository)
    return Target(repo, group.head_sha, group.base_sha, policy, queued=queued, status=status)


def _push(repo: Repo, env: Mapping[str, str]) -> Target:
    push = _payload(_Push, env)
    before, after = _unless_zeros(push.before), _unless_zeros(push.after)
    if after is None:
        return Target(repo, push.before, push.before, None, note=f"{push.ref} was deleted.")
    head = push.head_commit.id if push.head_commit else after  # `after` can be a tag's own id.
    default = push.repository.default_branch
    if push.ref == f"refs/heads/{default}":
        status = StatusPlace.into(head, default, push.repository)
        return Target(
            repo, head, before, before, ref=push.ref, rewritten=push.forced, status=status
        )
    # Whoever pushes a branch could set its policy with one push and use it with the next.
    policy = repo.tip(default)
    continued = before and not push.forced and push.ref.startswith("refs/heads/")
    # This may read only the last push, so it must not pass for a pull request's status.
    status = StatusPlace(head, "one push")
    return Target(repo, head, before if continued else policy, policy, ref=push.ref, status=status)


def _unless_zeros(sha: str) -> str | None:
    return sha if sha.strip("0") else None


def _workflow_run(repo: Repo, env: Mapping[str, str]) -> Target:
    run = _payload(_WorkflowEvent, env).workflow_run
    if run.event not in _FOLLOWED:
        raise GateError(
            f"This run follows a workflow started by '{run.event}', which names no pull request. "
            f"Follow one that runs only on {', '.join(_FOLLOWED)}."
        )
    # The event's own list of pull requests is empty for forks.
    branch = run.head_repository.label(run.head_branch)
    listed = repo.client.pages(list[Pull], f"{repo.path}/pulls", state="open", head=branch)
    # After a newer push, whose own run this one may have cancelled, the live head is reviewed.
    pulls = [pull for pull in listed if pull.head.sha == run.head_sha] or listed
    if not pulls:
        raise Superseded(f"No open pull request is at {run.head_sha[:7]}, so there is no verdict.")
    if len(pulls) > 1:
        numbers = ", ".join(f"#{pull.number}" for pull in pulls)
        raise Ambiguous(
            f"Pull requests {numbers} share one branch, and GitHub does not say which of them "
            "this run is for. Close all but one, then re-run this job.",
            pulls,
        )
    return pull_target(repo, pulls[0])


_COMMENT_EVENTS = ("issue_comment", "pull_request_review_comment")
_FOLLOWED = ("pull_request", "pull_request_review", "pull_request_review_comment")
_EVENTS: dict[str, Callable[[Repo, Mapping[str, str]], Target]] = {
    "pull_request": _pull_request,
    "pull_request_review": _pull_request,
    "pull_request_review_comment": _pull_request,
    "pull_request_target": _pull_request,
    "issue_comment": _issue_comment,
    "merge_group": _merge_group,
    "push": _push,
    "workflow_run": _workflow_run,
}
