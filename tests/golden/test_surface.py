import pytest

from tests.golden import surface


def test_the_public_surface_is_the_promised_one():
    promised, today = surface.promised(), surface.today()
    assert not surface.broken(promised, today), "Programs may rely on these. Put them back."
    assert today == promised, "To promise an addition for good, run: python -m tests.golden.surface"


def test_the_promises_of_every_release_are_still_made():
    assert surface.RELEASED
    for path in surface.RELEASED:
        assert not surface.broken(path.read_text("utf-8").splitlines(), surface.promised()), path.name


@pytest.mark.parametrize(
    ("now", "kept"),
    [
        ("f(a, b=)", True),
        ("f(a=, b=)", True),
        ("f(a, b=, *, c=)", True),
        ("f(a, b=, *, c)", False),
        ("f(a, b)", False),
        ("f(a, *, b=)", False),
        ("f(x, b=)", False),
        ("f(a)", False),
        ("g(a, b=)", False),
    ],
)
def test_only_a_change_that_breaks_a_caller_breaks_a_promise(now, kept):
    assert surface.broken({"f(a, b=)"}, {now}) == ([] if kept else ["f(a, b=)"])
