"""The fixtures that several folders share. They live in `support`."""

from project_folder import pool, project, shared_folder
from sample_lesson import lesson, report, steps

__all__ = ["lesson", "pool", "project", "report", "shared_folder", "steps"]
