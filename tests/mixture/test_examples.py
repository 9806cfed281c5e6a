"""The examples run, on little data."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

av = pytest.importorskip("av", reason="the bench extra is not installed")
pytest.importorskip("skimage", reason="the bench extra is not installed")
pytest.importorskip("sklearn", reason="the bench extra is not installed")

from PIL import Image  # noqa: E402

from examples import footage, topics  # noqa: E402


def table_rows(*arguments):
    command = [sys.executable, "-m", *map(str, arguments)]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return [line.strip("| ").split(" | ") for line in done.stdout.splitlines() if line.startswith("| ")]


def stripes(upright, seed):
    rng = np.random.default_rng(seed)
    pixels = np.uint8(120 + 80 * np.sin(np.arange(96) / 2 + seed) + rng.uniform(-30, 30, (96, 96)))
    return Image.fromarray(pixels if upright else pixels.T)


def test_synthetic():
    _, summary, _, *components = table_rows("examples.synthetic", "--seeds", 2, "--only", "Two")
    assert summary[:4] == ["Two", "400 × 2", "2", "100% (2.0)"]
    assert len(components) == 2


def test_topics_of_a_folder_of_pictures_through_the_service(tmp_path):
    for topic in ("upright", "level"):
        (tmp_path / topic).mkdir()
        (tmp_path / topic / "notes.txt").write_text("not a picture")
        for seed in range(30):
            stripes(topic == "upright", seed).save(tmp_path / topic / f"{seed}.PNG")
    *_, told = table_rows("examples.topics", "images", tmp_path, "--seeds", 1, "--words", 6)
    assert told[1:3] == ["60 in 2", "**1.00 / 1.00**"]


def test_a_folder_of_clips(tmp_path):
    for topic in ("level", "upright"):
        (tmp_path / topic).mkdir()
        with av.open(tmp_path / topic / "clip.avi", "w") as clip:
            stream = clip.add_stream("mpeg4", width=96, height=96)
            for seed in range(4):
                clip.mux(stream.encode(av.VideoFrame.from_image(stripes(topic == "upright", seed))))
            clip.mux(stream.encode())
    items = [(topic, pixels.shape) for topic, pixels in footage.from_folder(tmp_path, "video")]
    assert items == [("level", (2, 96, 3 * 96)), ("upright", (2, 96, 3 * 96))]


@pytest.mark.parametrize(("medium", "name"), [("images", "broken.jpg"), ("video", "broken.mp4")])
def test_a_bad_folder_names_the_cause(tmp_path, medium, name):
    with pytest.raises(SystemExit, match="at least two subfolders"):
        list(footage.from_folder(tmp_path, medium))
    for topic in "ab":
        (tmp_path / topic).mkdir()
        (tmp_path / topic / name).write_text("not what it says")
    with pytest.raises(SystemExit, match=f"Cannot read .*{name}"):
        list(footage.from_folder(tmp_path, medium))


def test_the_shipped_collections_load():
    found = {name: {topic for topic, _ in load()} for sets in footage.SHIPPED.values() for name, load in sets.items()}
    sizes = {"Textures": 3, "Science": 4, "Scenes": 5, "Faces": 2, "Clips": 3, "Shots": 6}
    assert {name: len(names) for name, names in found.items()} == sizes


def test_an_extra_cluster_counts_against_accuracy():
    accuracy, _, clusters = topics.scores(list("aaaabb"), np.array([5, 5, 5, 1, 0, 0]))
    assert (accuracy, clusters) == (5 / 6, 3)
