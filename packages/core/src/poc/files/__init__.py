"""Reading and writing files, with errors that name the file and the cause."""

from poc.files.atomic import replacing
from poc.files.json_values import clean_text
from poc.files.load import Content, read_data, read_json_values, read_text
from poc.files.separated import csv_rows
from poc.files.spelling import misspelt_keys

__all__ = [
    "Content",
    "clean_text",
    "csv_rows",
    "misspelt_keys",
    "read_data",
    "read_json_values",
    "read_text",
    "replacing",
]
