"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests import warm
from tests.docs import page_runner

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CORPUS = "persuasion-for-good"


def name(page):
    return page.name


@pytest.mark.parametrize("page", [page for page in PAGES if any(page_runner.examples(page))], ids=name)
def test_the_examples_run(page, tmp_path, request):
    folder = tmp_path / "project"
    for copied in ("examples", "benchmarks/_template"):
        shutil.copytree(ROOT / copied, folder / copied)
    if any(f"data={CORPUS}" in token.content for token, _ in page_runner.examples(page)):
        (folder / CORPUS).symlink_to(request.getfixturevalue("shared_data") / CORPUS)
    # The README's commands start afresh, as a user's do. Python blocks always do.
    forked = [] if page.name == "README.md" else [str(warm.programs())]
    path = os.pathsep.join([*forked, str(Path(warm.REAL_PYTHON).parent), os.environ["PATH"]])
    ran = subprocess.run(
        [warm.REAL_PYTHON, page_runner.__file__, page],
        cwd=folder,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stdout[-2000:] + ran.stderr[-4000:]


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("[bs]*/*/README.md")], ids=name)
def test_the_links_lead_somewhere(page):
    broken = []
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{file}#{anchor}")
    assert broken == []


def test_the_notebook_runs(tmp_path):
    notebook = nbformat.read(ROOT / "examples/compare_your_engine.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert "Margin kept" in notebook.cells[-1].outputs[0].text
