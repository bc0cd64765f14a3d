"""The stored datasets whose trials are built again when an answer or a review arrives."""

from pathlib import Path

from metacog_core.runs.quiz import Quiz
from metacog_core.runs.review.imported_replies import ImportedReplies
from metacog_core.runs.stored_run import StoredRun
from metacog_core.store.manifest import Manifest
from metacog_core.store.workspace import Workspace


def open_reviewable(
    workspace: Workspace, folder: Path, manifest: Manifest
) -> Quiz | StoredRun | ImportedReplies:
    """The dataset must have a journal or hold raw replies."""
    if not manifest.journal:
        return ImportedReplies(workspace, folder, manifest)
    kind = Quiz if manifest.origin.kind == Quiz.kind else StoredRun
    return kind(workspace, folder, manifest)
