from poc import Luck
from poc_boardsim.rules.dice import roll


def test_a_roll_depends_only_on_the_seed_and_the_key():
    assert roll(Luck(1), "a") == roll(Luck(1), "a")
    assert len({roll(Luck(1), "a"), roll(Luck(1), "b"), roll(Luck(2), "a")}) == 3


def test_a_roll_is_64_dice_with_32_faces():
    rolls = [roll(Luck(seed)) for seed in range(20)]
    assert set(map(len, rolls)) == {64}
    assert set(b"".join(rolls)) == set(range(32))
