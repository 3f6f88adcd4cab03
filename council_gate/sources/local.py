"""A change from this machine: a branch, the index, the working tree or a patch."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from council_gate.diff.allowance import FileSource, load_files
from council_gate.diff.content import as_added
from council_gate.diff.paths import decode
from council_gate.domain.change import Change, Submission, Tree
from council_gate.domain.errors import GateError, TooLarge
from council_gate.sources import refs
from council_gate.sources.blobs import GitBlobs
from council_gate.sources.compare import GitDiff
from council_gate.sources.git import Git
from council_gate.sources.messages import commit_messages
from council_gate.sources.patches import from_patch
from council_gate.sources.trees import CommitFiles, StoredTree, WorkingTree
from council_gate.sources.worktree import WorkingDiff


def load(
    cwd: Path,
    env: Mapping[str, str],
    *,
    base: str | None = None,
    head: str | None = None,
    staged: bool = False,
    diff: str | None = None,
) -> Submission:
    if diff is not None and (base or head or staged):
        raise GateError("--diff is the whole change: drop --base, --head and --staged.")
    if head and staged:
        raise GateError("--head and --staged each name what to review: pass only one of them.")
    if diff is not None:
        return from_patch(cwd, env, diff)
    return _from_git(Git(cwd, env).at_root(), base, head, staged)


def from_commits(cwd: Path, env: Mapping[str, str], base_tip: str, head: str) -> Submission | None:
    """None if this folder cannot give the whole change, so that the caller asks elsewhere."""
    try:
        git = Git(cwd, env).at_root()
        commits = refs.resolve(git, [base_tip, head])
        if base_tip not in commits or head not in commits:
            return None
        tip, end = commits[base_tip], commits[head]
        source = GitDiff(git, refs.merge_base(git, tip, end, base_tip), end)
        change = Change(files=(), base_sha=tip, head_sha=end)
        return submission(git, source, change, tip, StoredTree(git, end))
    except TooLarge:
        raise
    except GateError:
        return None


def unchanged(cwd: Path, env: Mapping[str, str]) -> Submission:
    """No change, with the tracked files and the policy that a review here would read."""
    git = Git(cwd, env).at_root()
    default = refs.default_branch(git)
    tip = default.tip if default else refs.resolve(git, ["HEAD"]).get("HEAD")
    return _in_repository(git, Change(files=()), tip)._replace(head=WorkingTree(git))


def submission(
    git: Git, source: FileSource, change: Change, policy: str | None, tree: Tree
) -> Submission:
    """`change` is all but the files, and `policy` is the commit that holds the policy."""
    files, reload = load_files(source)
    found = _in_repository(git, change.model_copy(update={"files": files}), policy)
    return found._replace(head=tree, reload=reload, as_added=partial(as_added, GitBlobs(git).read))


def _in_repository(git: Git, change: Change, policy: str | None) -> Submission:
    base = CommitFiles(git, policy) if policy else None
    return Submission(change, base, repository=decode(bytes(git.cwd)), root=str(git.cwd))


def _from_git(git: Git, base: str | None, head: str | None, staged: bool) -> Submission:
    end = refs.named(git, "--head", head) if head else refs.resolve(git, ["HEAD"]).get("HEAD")
    target = (
        refs.BaseBranch(base, refs.named(git, "--base", base)) if base else refs.default_branch(git)
    )
    policy = target.tip if target else end
    if end is None:
        name, start = "no commit", refs.empty_tree(git)
    elif staged and not base:
        name, start, target = "HEAD", end, None
    elif target:
        name, start = target.name, refs.merge_base(git, target.tip, end, target.name)
    else:
        raise refs.no_default_branch(git)

    change = Change(files=(), base_sha=policy)
    if end and start != end:
        change = change.model_copy(update={"description": commit_messages(git, end, start)})
    source: FileSource
    tree: Tree
    if head and end:
        source, tree = GitDiff(git, start, end), StoredTree(git, end)
        facts: dict[str, object] = {"label": f"{name}...{head}", "head_sha": end}
    elif staged:
        source, tree = GitDiff(git, "--cached", start), StoredTree(git)
        facts = {"label": f"{name}...staged"}
    else:
        source, tree = WorkingDiff(git, start), WorkingTree(git)
        facts = {"label": f"{name}...working tree"}
        facts |= {"untracked": source.untracked, "notes": source.notes}
    found = submission(git, source, change.model_copy(update=facts), policy, tree)
    if target and start == end and not (found.change.files or found.change.untracked):
        refs.check_really_empty(target, start, head or "HEAD")
    return found._replace(branch=refs.branch_named(git, head or "HEAD"))
