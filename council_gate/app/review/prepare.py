"""From a submission to what the council may see: masked, selected, checked and divided."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from council_gate.app.masking import redactor
from council_gate.app.review.history_proofs import with_history
from council_gate.app.review.policy import ReviewPolicy
from council_gate.app.review.policy_changes import broken_policy, policy_notes
from council_gate.app.run import Run
from council_gate.config.load import read_file
from council_gate.config.settings import Settings
from council_gate.context.gather import Context
from council_gate.council.parts import Part, Remark, ReviewInput, divide, with_context
from council_gate.diff.conflicts import conflict_markers
from council_gate.diff.patterns import ignorer, matcher
from council_gate.diff.select import select
from council_gate.diff.split import Files
from council_gate.domain.case import FileResult, Finding
from council_gate.domain.change import Change, Submission
from council_gate.domain.limits import MAX_CHANGE_BYTES
from council_gate.domain.masks import Mask


@dataclass(frozen=True)
class PreparedChange:
    change: Change
    review_input: ReviewInput
    left_out: tuple[FileResult, ...]
    proofs: tuple[Finding, ...]
    """What the built-in checks found. They need no council."""
    notes: tuple[str, ...]
    mask: Callable[[str], str]
    mask_file: Callable[[str, str], str]
    """Gets a path and its text."""
    masks: tuple[Mask, ...]
    """Those on added lines, in files that are not skipped."""

    @cached_property
    def parts(self) -> list[Part]:
        """Of the whole change, with their context. Does I/O."""
        return [with_context(self.review_input, part) for part in divide(self.review_input)]


def prepare(
    submission: Submission, rules: ReviewPolicy, run: Run, beside: Iterable[tuple[str, str]] = ()
) -> PreparedChange:
    """Does I/O. Nothing that it returns holds a secret, nor one that `beside` reveals.

    `beside` holds texts, each after its path, which is empty for prose.
    """
    settings = rules.settings
    masker = redactor(settings, run)
    mask = masker.text
    for path, text in beside:
        masker.learn(path, text)
    ignored, allowed = ignorer(settings.ignore), matcher(settings.allow_secrets)
    change, credentials = masker.change(submission.change, allowed)
    if submission.as_moved:  # To move a credential is not to add it.
        credentials = masker.credentials(submission.as_moved)
    credentials = with_history(credentials, submission, masker)
    selection = select(change.files, settings.ignore, rules.attributes, submission.change.files)

    broken = broken_policy(submission, rules, run.env)
    proofs = (
        *(
            finding.model_copy(update={"quote": "", "code": ()} if ignored(finding.path) else {})
            for finding in credentials
            if not allowed(finding.path)
        ),
        *conflict_markers([file for file in change.files if not ignored(file.path)]),
        *(f.model_copy(update={"explanation": mask(f.explanation)}) for f in broken),
    )
    review_input = ReviewInput(
        files=selection.read,
        rubric=rules.rubric,
        surroundings=Context(selection.read, submission.head, ignored, masker.file),
        title=change.title,
        description=change.description,
        guidelines=rules.guidelines.masked(mask),
        evidence=tuple(_evidence(settings, run, selection.read, ignored, mask)),
        personas=settings.personas,
        left_out=tuple(file.path for file in selection.left_out if not ignored(file.path)),
    )
    notes = (*change.notes, *map(mask, (*rules.notes, *policy_notes(submission, rules))))
    skipped = {file.path for file in selection.left_out if file.status == "skipped"}
    masks = tuple(added for added in masker.added_masks if added.path not in skipped)
    return PreparedChange(
        change, review_input, selection.left_out, proofs, notes, mask, masker.file, masks
    )


def _evidence(
    settings: Settings,
    run: Run,
    files: Files,
    ignored: Callable[[str], bool],
    mask: Callable[[str], str],
) -> Iterator[Remark]:
    for name in settings.evidence:
        from council_gate.context.evidence import read_evidence

        data = read_file(run.cwd / name, "evidence file", MAX_CHANGE_BYTES)
        for path, quote, text in read_evidence(name, data, files, ignored):
            where = f"{path} at `{quote.strip()}`" if quote else path or "The test run"
            yield Remark(path, mask(f"{where}: {text}"))
