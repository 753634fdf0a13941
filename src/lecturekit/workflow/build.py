"""`lecturekit build`: results, then documents. Its imports wait until there is work to do."""

from lecturekit.workflow.build_cache import BuildCache, BuildResult
from lecturekit.workflow.progress import Progress
from lecturekit.workflow.request import Request
lazy from lecturekit.spec.library import Course
lazy from lecturekit.workflow.pipeline import rebuild_documents


def build_documents(request: Request, progress: Progress) -> BuildResult:
    """Build `request`, unless nothing has changed since it was last built.

    Args:
        request: The lectures, formats, edition and output directory.
        progress: Receives messages and warnings.

    Returns:
        The documents, the front page and the warnings.

    Raises:
        UserError: If an input is invalid, or the output directory cannot be updated.
    """
    build_cache = BuildCache(request)
    built = build_cache.find_previous_build()
    if built is None:
        built = rebuild_documents(Course.load(request.root), request, build_cache, progress)
    for warning in built.warnings:
        progress.warn(warning)
    return built
