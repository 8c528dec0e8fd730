"""The `local` reader. The encoder is loaded once, since a process shares one reader."""

import asyncio
import sys
import threading
from pathlib import Path

import attrs
import numpy as np
import pytest

import poc
from poc.reading import ReaderFailed, ReaderSpec, register_reader
from poc.reading.encoder import DEBERTA, FILES, LAYERS, MAX_TOKENS, MPNET, CrossEncoder, Encoder
from poc.reading.evidence import NEAREST, EvidenceFinder
from poc.reading.local import LocalReader
from tests.core.reading.inn import OFFERS, TONE, Inn, playing

WIDTH = 768
TANKER = (
    "Tanker struck by a missile near the strait as insurers raise their premiums for the third week in a row."
)


@pytest.fixture
def world(local_reader):
    return poc.make("inn", reader="local").simulator


@pytest.fixture
def encoder(world):
    return world.chosen_reader._reader._encoder


@pytest.fixture
def batches(encoder, monkeypatch):
    """The texts of each call to the encoder, once it has seen the question's examples."""
    asyncio.run(read(Inn(reader="local"), "Warming up."))
    seen, encode = [], encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda texts: encode(seen.append(list(texts)) or texts))
    return seen


async def read(world, text, question=TONE):
    answer = world.read([(question, [text])], lambda answers: answers[0])
    return answer if isinstance(answer, dict) else await answer


def write_head(path, favourite, **changed):
    """A head that gives every text the same label."""
    width, labels = WIDTH * len(LAYERS), list(TONE.labels)
    arrays = {"format_version": 1, "encoder": MPNET.revision, "layers": LAYERS, "labels": labels}
    arrays |= {"center": np.zeros(width), "spread": np.ones(width)}
    for name, shape in {"token": (width, 1), "hidden": (2, 1), "output": (1, len(labels))}.items():
        arrays |= {name: np.zeros(shape, np.int8), f"{name}_scale": 1.0, f"{name}_bias": np.zeros(shape[1])}
    arrays["output_bias"][labels.index(favourite)] = 9
    np.savez(path, **arrays | changed)
    return path


def with_head(path):
    return type("Headed", (Inn,), {"questions": (attrs.evolve(TONE, head=path),)})


def test_the_encoder_is_close_to_the_full_precision_model(encoder):
    (vectors,) = encoder.encode([TANKER])
    assert vectors[3, -WIDTH:][:4] == pytest.approx([0.0233, -0.3090, -0.0036, -0.1508], abs=0.03)


def test_a_text_is_encoded_the_same_alone_and_in_a_batch(encoder):
    (alone,) = encoder.encode([TANKER])
    _, together, long = encoder.encode(["Hello.", TANKER, "word " * 500])
    assert together == pytest.approx(alone, abs=1e-4)
    assert len(long) == MAX_TOKENS


@pytest.mark.parametrize(
    ("text", "question", "labels"),
    [
        ("So glad you could come, dear friend!", TONE, {"warm"}),
        ("Go away, you tedious fool.", TONE, {"rude"}),
        ("Copper prices fell in March.", TONE, {"neutral"}),
        ("Supper is on the table. Your bedroom has been prepared.", OFFERS, {"meal", "bed"}),
        ("The bus departs at seven.", OFFERS, set()),
    ],
)
async def test_without_a_head_the_nearest_example_decides(world, text, question, labels):
    assert (await read(world, text, question)).keys() == labels


@pytest.mark.parametrize("question", [TONE, OFFERS], ids=["whole", "by sentence"])
@pytest.mark.parametrize(
    "text", ["", " \n", "\0\u200b\u202e", "🙂你好 e\u0301", "half \ud83d", "long " * 100_000], ids=range(6)
)
async def test_empty_huge_and_odd_text_gets_an_answer(world, text, question):
    assert (await read(world, text, question)).keys() <= question.labels.keys()


async def test_concurrent_episodes_share_a_batch_and_no_text_is_encoded_twice(world, batches):
    texts = [f"Welcome, guest {number}." for number in range(8)]
    episodes = [poc.make("inn", reader="local") for _ in texts * 2]
    busy = threading.Event()
    world.chosen_reader._reader._worker.submit(busy.wait, 30)
    steps = [asyncio.ensure_future(one.astep(text)) for one, text in zip(episodes, texts * 2, strict=True)]
    await asyncio.sleep(0)
    busy.set()
    await asyncio.gather(*steps)
    await episodes[0].astep(texts[1])
    assert [batch for batch in batches if batch] == [texts]
    await read(world, texts[0], OFFERS)
    assert sum(texts[0] in batch for batch in batches) == 1


async def test_a_head_decides_unless_a_label_is_new_to_it(world, tmp_path):
    headed = attrs.evolve(TONE, head=write_head(tmp_path / "tone.npz", "rude"))
    wider = attrs.evolve(headed, labels={**OFFERS.labels, **TONE.labels})
    assert await read(world, "Lovely to see you!", headed) == {"rude": 1.0}
    assert list(await read(world, "Lovely to see you!", wider)) == ["warm"]


def test_the_evidence_picked_covers_both_halves_of_a_text(encoder):
    meals = ["Breakfast is at eight.", "Breakfast is served in the garden.", "Breakfast includes eggs."]
    evidence = [*meals, "The inn was built in 1820.", "Pets are welcome.", "", meals[0]]
    (text,) = encoder.encode(["We serve breakfast at eight in the garden, and you may bring your dog."])
    picked = EvidenceFinder(encoder).nearest(text, evidence)
    assert len(picked) == NEAREST
    assert set(picked) == {*meals[:2], "Pets are welcome."}


def test_the_cross_encoder_is_close_to_the_full_precision_model(world):
    vectors = world.chosen_reader._reader._cross_encoder().encode("A ship was hit.", [TANKER])
    assert vectors[0, -WIDTH:][:4] == pytest.approx([-0.2727, 1.4369, -0.1709, -0.0300], abs=0.15)


async def test_a_question_with_evidence_must_be_given_some(world):
    with pytest.raises(ReaderFailed, match="needs a list of sentences as 'rules'"):
        await read(world, "Welcome!", attrs.evolve(TONE, evidence="rules").given(rules="Be kind."))


def test_only_a_head_that_reads_evidence_needs_the_cross_encoder(world, monkeypatch, tmp_path):
    reader = world.chosen_reader._reader
    monkeypatch.setattr(reader, "_cross_encoder", CrossEncoder)
    monkeypatch.setenv("POC_ENCODER", str(tmp_path))
    with_head(write_head(tmp_path / "plain.npz", "warm"))(reader="local").chosen_reader.load()
    needy = with_head(write_head(tmp_path / "evidence.npz", "warm", encoder=DEBERTA.revision))
    with pytest.raises(poc.BadInput, match=r"DeBERTa.* in its subfolder nli"):
        needy(reader="local").chosen_reader.load()


def test_another_head_is_another_version_of_the_reader(tmp_path):
    worlds = [with_head(write_head(tmp_path / f"{label}.npz", label)) for label in ("warm", "rude")]
    assert len({world(reader="local").chosen_reader.version for world in worlds}) == 2
    assert len({world(reader="words").chosen_reader.version for world in worlds}) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(path.read_bytes()[:500]),
        lambda path: path.write_bytes(b""),
        lambda path: path.unlink(),
        lambda path: write_head(path, "warm", encoder="another"),
    ],
    ids=["cut", "empty", "missing", "another encoder's"],
)
def test_a_damaged_head_stops_the_run_before_it_starts(poc_cli, tmp_path, damage):
    damage(head := write_head(tmp_path / "tone.npz", "warm"))
    with playing(with_head(head)):
        ran = poc_cli("run", "inn", "heuristic", "--reader", "local")
    assert (ran.code, list(Path().iterdir())) == (2, [])
    assert "tone.npz" in ran.err or "EOFError" in ran.err


@pytest.mark.parametrize(("names", "message"), [((), "POC_ENCODER must be"), (FILES, "not a whole copy")])
def test_a_wrong_encoder_folder_stops_the_run(poc_cli, local_reader, monkeypatch, tmp_path, names, message):
    for name in names:
        (tmp_path / name).write_text("Not a model.")
    monkeypatch.setenv("POC_ENCODER", str(tmp_path))
    register_reader(ReaderSpec("local-afresh", LocalReader))
    ran = poc_cli("run", "inn", "heuristic", "--reader", "local-afresh")
    assert (ran.code, list(Path().iterdir())) == (2, [])
    assert message in ran.err


def test_a_missing_library_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(poc.BadInput, match=r"needs tokenizers.*pip install '\.\[local\]'"):
        Encoder()
