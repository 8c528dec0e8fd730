"""The report of a run: for a terminal, a notebook, a web page, a spreadsheet or a program."""

from poc.report.report import Report

__all__ = ["Report"]
