"""Runs the examples of one page in order, in the current folder: python page_runner.py PAGE.md

`python` blocks share their names and may use `await`. An `sh` block is run if it holds a `poc` command.
A block of any language with `title="NAME"` is saved as that file. A comment `<!-- not run: reason -->`
above a block exempts it.
"""

import ast
import asyncio
import re
import subprocess
import sys
from pathlib import Path

from markdown_it import MarkdownIt


def examples(page):
    tokens = MarkdownIt().parse(page.read_text("utf-8"))
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type != "fence" or (before and before.content.startswith("<!-- not run: ")):
            continue
        title = re.search(r'title="(.+)"', token.info)
        if (
            title
            or token.info == "python"
            or (token.info == "sh" and re.search(r"^poc ", token.content, re.M))
        ):
            yield token, title and title[1]


def run(page):
    names = globals()
    for token, title in examples(page):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(token.content, "utf-8")
        elif token.info == "sh":
            subprocess.run(["bash", "-euo", "pipefail", "-c", token.content], check=True)
        else:
            source = "\n" * (token.map[0] + 1) + token.content
            waiting = eval(compile(source, page, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
            if waiting is not None:
                asyncio.run(waiting)


if __name__ == "__main__":
    run(Path(sys.argv[1]))
