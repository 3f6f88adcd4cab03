"""What a push would bring to a remote."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from council_gate.diff.paths import decode
from council_gate.domain.change import Change, Submission
from council_gate.domain.errors import GateError
from council_gate.sources import refs
from council_gate.sources.compare import GitDiff
from council_gate.sources.git import Git
from council_gate.sources.local import submission
from council_gate.sources.messages import commit_messages
from council_gate.sources.pushed_commits import additions
from council_gate.sources.remote import Holdings, holdings
from council_gate.sources.trees import StoredTree


class Update(NamedTuple):
    ref: str
    """The remote's."""
    new: str
    """What it will point to. Zeros mean that it is deleted."""
    source: str = ""
    """What is pushed, as the user named it."""


class Push(NamedTuple):
    remote: str
    """Its name, or else its address."""
    address: str | None
    updates: list[Update]


class Span(NamedTuple):
    """Commits to review. `start` and `policy` are None if the remote has no history for them."""

    label: str
    start: str | None
    head: str
    policy: str | None
    source: str
    on_remote: tuple[str, ...]
    """The tips of all that the remote has."""
    notes: tuple[str, ...] = ()


def from_git(remote: str, address: str | None, lines: bytes) -> Push:
    """From the input of a pre-push hook. Its first field is as typed, and may hold spaces."""
    rows = [decode(line).rsplit(" ", 3) for line in lines.splitlines() if line]
    if any(len(row) != 4 for row in rows):
        raise GateError("This input is not what git gives a pre-push hook. Use `git push`.")
    return Push(remote, address, [Update(ref, new, source) for source, new, ref, _ in rows])


def from_pre_commit(env: Mapping[str, str]) -> Push:
    """pre-commit keeps the hook's input, and passes on only the first ref that has commits."""
    try:
        remote, ref = env["PRE_COMMIT_REMOTE_NAME"], env["PRE_COMMIT_REMOTE_BRANCH"]
        new = env.get("PRE_COMMIT_TO_REF") or env["PRE_COMMIT_LOCAL_BRANCH"]
    except KeyError:
        raise GateError(
            "No push is under way. git or pre-commit runs this; by hand, run `council-gate`."
        ) from None
    update = Update(ref, new, env.get("PRE_COMMIT_LOCAL_BRANCH", ""))
    return Push(remote, env.get("PRE_COMMIT_REMOTE_URL"), [update])


def spans(cwd: Path, env: Mapping[str, str], push: Push) -> list[Span]:
    """One for each different change. Deletions, notes and tags of a file bring no commits."""
    git = Git(cwd, env)
    commits = refs.resolve(git, {update.new for update in push.updates})
    updates = [
        update._replace(new=commits[update.new])
        for update in push.updates
        if update.new in commits and not update.ref.startswith("refs/notes/")
    ]
    if not updates:
        return []
    address = push.address or _push_address(git, push.remote)
    receiver = _Receiver(git, push.remote, holdings(git, env, address, [u.ref for u in updates]))
    tips = _newest(git, [update.new for update in updates])
    found: dict[tuple[str | None, str], Span] = {}
    for update in updates:
        if update.ref.startswith("refs/tags/") and update.new not in tips:
            continue  # It is inside the history of another pushed ref, and is read with that.
        span = receiver.span(update)
        if span.start != span.head:
            found.setdefault((span.start, span.head), span)
    return list(found.values())


def from_span(cwd: Path, env: Mapping[str, str], span: Span) -> Submission:
    git = Git(cwd, env).at_root()
    change = Change(
        files=(),
        label=span.label,
        description=commit_messages(git, span.head, span.start),
        base_sha=span.start,
        head_sha=span.head,
        notes=span.notes,
    )
    source = GitDiff(git, span.start or refs.empty_tree(git), span.head)
    found = submission(git, source, change, span.policy, StoredTree(git, span.head))
    return found._replace(
        branch=refs.branch_named(git, span.source),
        history=partial(additions, git, span.head, span.on_remote),
    )


class _Receiver:
    """The remote that takes the push. No local branch counts: it may be what is pushed."""

    def __init__(self, git: Git, name: str, held: Holdings) -> None:
        self._git, self._name = git, name
        self._commits, self._default = held.commits, held.default or ""

    def span(self, update: Update) -> Span:
        default_tip = self._commits.get(self._default)
        start = _start(self._git, update.new, self._accepted(update.ref), default_tip)
        label = f"push to {update.ref.removeprefix('refs/').removeprefix('heads/')}"
        policy = default_tip or self._followed_policy()
        on_remote = tuple(set(self._commits.values()))
        span = Span(label, start, update.new, policy or start, update.source, on_remote)
        if policy:
            return span
        if start:
            note = "The remote has no default branch, so policy is from where this push starts."
        else:
            note = (
                "The remote has none of this history, so every file is new and no policy applies."
            )
        return span._replace(notes=(note,))

    def _accepted(self, ref: str) -> list[str]:
        """The commits whose history need not be read on its way into this ref.

        That the remote has a commit elsewhere is not enough: it may have come with --no-verify.
        """
        if ref.startswith("refs/tags/"):
            return list(self._commits.values())
        own = [self._commits[name] for name in (ref, self._default) if name in self._commits]
        return own if ref in self._commits else own + self._fetched_tips()

    def _fetched_tips(self) -> list[str]:
        """Of the remote's branches that got here by a fetch. A new branch may start from one."""
        folder = f"refs/remotes/{self._name}/"
        tracking = refs.exactly(self._git, folder)
        if not tracking:
            return []
        log = self._git.run(
            *("log", "--walk-reflogs", "--no-show-signature", "--format=%H"),
            *("--grep-reflog=^update by push", f"--glob={folder}*"),
        )
        pushed = set(log.decode().split())
        return [
            ref.sha
            for name, ref in tracking.items()
            if ref.sha == self._commits.get(name.replace(folder, "refs/heads/", 1))
            and ref.sha not in pushed
        ]

    def _followed_policy(self) -> str | None:
        """For a remote with no default branch: that of a repository which this clone follows."""
        names = [
            f"refs/remotes/{remote}/{branch}"
            for remote in ("upstream", "origin")
            for branch in ("HEAD", *refs.USUAL_DEFAULTS)
        ]
        known = refs.exactly(self._git, *names)
        return next((known[name].sha for name in names if name in known), None)


def _push_address(git: Git, remote: str) -> str:
    address = git.run("remote", "get-url", "--push", "--", remote, ok=(0, 2))
    return decode(address).strip() or remote


def _start(git: Git, head: str, accepted: Iterable[str], default: str | None) -> str | None:
    """The newest accepted commit under `head`."""
    revisions = "".join([f"{head}\n", *(f"^{sha}\n" for sha in accepted)]).encode()
    listed = git.run("rev-list", "--boundary", "--stdin", stdin=revisions).decode().split()
    if not listed:
        return head
    edges = _newest(git, [sha[1:] for sha in listed if sha.startswith("-")])
    # After a merge there are several. From the default branch's, nobody else's work is in view.
    if len(edges) > 1 and default:
        fork = git.run("merge-base", default, head, ok=(0, 1)).decode().strip()
        edges.sort(key=lambda sha: sha != fork)
    return edges[0] if edges else None


def _newest(git: Git, commits: list[str]) -> list[str]:
    """Those that are in no other's history."""
    return git.run("merge-base", "--independent", *commits).decode().split() if commits else []
