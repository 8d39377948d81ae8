"""A report on rules, as one HTML file that works offline."""

from arm.report.page import write

__all__ = ["write"]
