"""A job's change as the record sees it. It is masked and selected only if it differs."""

import json
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from council_gate import __version__
from council_gate.app.job import Job
from council_gate.app.masking import get_ready_to_mask, redactor
from council_gate.app.review.seating import seat_for
from council_gate.council.locating import locate
from council_gate.council.parts import rules_on_the_change
from council_gate.domain.calls import Council, Model
from council_gate.domain.case import FileResult, Finding
from council_gate.domain.change import FileChange
from council_gate.domain.record import History, Record, Survey
from council_gate.record.revision import Revision
from council_gate.record.stamps import content_stamp, stamp, used_elsewhere

if TYPE_CHECKING:
    from council_gate.app.review.prepare import PreparedChange

# To change one of these is to change how the members read.
_READING_SETTINGS = {"depth", "rounds", "rotate", "specialist", "fast_path", "personas", "evidence"}


class ChangeInView:
    """Its methods do I/O."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._surveys: dict[str, Survey] = {}

    @cached_property
    def prepared(self) -> "PreparedChange":
        job = self._job
        if job.forge:  # Elsewhere the opening has done so.
            get_ready_to_mask(job.submission.change, job.run)
        from council_gate.app.review.prepare import prepare  # An unchanged change needs no context.

        # Masking may have to wait for the scanner, and the calls will need these next.
        for name in ("council_gate.app.review.asking", "httpcore"):
            import_module(name)
        return prepare(job.submission, job.policy, job.run)

    def label(self) -> str:
        job = self._job
        return redactor(job.settings, job.run).text(job.submission.change.label)

    def survey(self, history: History) -> Survey:
        if history.key not in self._surveys:
            self._surveys[history.key] = self._survey(history)
        return self._surveys[history.key]

    def seated(self, council: Council, survey: Survey) -> Council:
        files = [file for file in self._job.submission.change.files if file.path in survey.basis]
        return seat_for(council, files, self._job.settings)

    def revision(self, history: History, council: Council | None) -> Revision:
        """With no council, the record's readings are left as they are."""
        job, change = self._job, self._job.submission.change
        old, survey = history.record or Record(), self.survey(history)
        seats = self.seated(council, survey).members if council else ()
        return Revision(
            survey=survey,
            files=change.files,
            key=history.key,
            council=self._council_stamp(history.key, council) if council else old.council,
            seats=tuple(member.name for member in seats) or old.seats,
            rubric=job.policy.rubric,
            confidence_threshold=job.settings.confidence_threshold,
            locate=lambda finding: locate(finding, self.prepared.review_input),
            mask=lambda text: self.prepared.mask(text),
            description=stamp(history.key, change.title, change.description),
            head=change.head_sha,
            base=change.base_sha,
            afresh=job.settings.no_cache,
        )

    def _survey(self, history: History) -> Survey:
        """The record's own, if it was made of the same things."""
        key, files = history.key, self._job.submission.change.files
        contents = [content_stamp(key, file) for file in files]
        patch = stamp(key, *sorted(contents))
        made_of = stamp(key, patch, *self._selecting_policy())
        stored = history.record.survey if history.record else None
        # The commits of a push can differ while its files do not.
        if stored and stored.made_of == made_of and not self._job.submission.history:
            return stored

        prepared = self.prepared
        # Under their masked paths, as everything in a record is.
        paths = [file.path for file in prepared.change.files]
        content = dict(zip(paths, contents, strict=True))
        unmasked = dict(zip(paths, files, strict=True))
        return Survey(
            patch=patch,
            made_of=made_of,
            files=(*map(_to_be_read, prepared.review_input.files), *prepared.left_out),
            content=content,
            basis=self._basis(key, content),
            proofs={
                stamp(key, proof.id, _proved(proof, unmasked.get(proof.path), content)): proof
                for proof in prepared.proofs
            },
            rules=tuple(rule.id for rule in rules_on_the_change(prepared.review_input)),
            untracked=prepared.change.untracked,
            masks=prepared.masks,
            notes=prepared.notes,
        )

    def _selecting_policy(self) -> list[str]:
        """All but the files themselves that bears on a survey."""
        policy, submission = self._job.policy, self._job.submission
        settings, change = policy.settings, submission.change
        facts = (
            __version__,
            settings.ignore,
            settings.allow_secrets,
            sorted(policy.attributes.items()),
            sorted(policy.files),
            policy.guidelines,
            policy.rubric.rules,
            policy.notes,
            change.notes,
            change.untracked,
            # The same blob reads otherwise once its LFS object is fetched.
            [(file.path, file.media) for file in change.files if file.binary or file.unreadable],
        )
        return [repr(fact) for fact in facts]

    def _basis(self, key: str, content: dict[str, str]) -> dict[str, str]:
        review_input = self.prepared.review_input
        used = used_elsewhere(review_input.files, review_input.surroundings.touched)
        return {
            file.path: stamp(
                key,
                content[file.path],
                review_input.guidelines.digest(file.paths),
                *used.get(file.path, ()),
            )
            for file in review_input.files
        }

    def _council_stamp(self, key: str, council: Council) -> str:
        everyone = [*council.members, *filter(None, [council.chair])]
        members = [
            repr((member.name, member.persona, [*map(_identity, member.models)]))
            for member in everyone
        ]
        settings = self._job.settings.model_dump(include=_READING_SETTINGS)
        rubric = self._job.policy.rubric.model_dump(exclude={"minimum_score"})
        return stamp(key, *members, json.dumps([settings, rubric], sort_keys=True))


def _identity(model: Model) -> str:
    """A relay's folder is often a new one for each review, and its seats are still the same."""
    return model.name if model.lane == "relay" else model.identity


def _to_be_read(file: FileChange) -> FileResult:
    return FileResult(path=file.path, added=file.added, removed=file.removed, status="unread")


def _proved(proof: Finding, file: FileChange | None, content: dict[str, str]) -> str:
    """What a dismissal of a proof is bound to: its own lines, unmasked, or else its whole file."""
    lines = []
    if file and proof.in_diff and proof.line:
        wanted = range(proof.line, (proof.end_line or proof.line) + 1)
        numbered = (line for hunk in file.hunks for line in hunk.numbered())
        lines = [line.text for line in numbered if line.mark != "-" and line.new in wanted]
    return "\n".join(lines) or content.get(proof.path, "") + proof.explanation
