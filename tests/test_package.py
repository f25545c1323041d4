"""The wheel, the command's start-up, and the examples in the documentation."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from eyecontact.calibration import ProfileStore
from support.gaze import SCREEN_CENTER_PX, create_fixation_pose
from support.media import write_image, write_video
from support.released import RELEASED_DIRECTORY

ROOT = Path(__file__).parents[1]
PACKAGES = ["engines", "calibration", "realtime", "tools"]


def copy_packages(destination):
    for name in PACKAGES:
        shutil.copytree(ROOT / name, destination / name, ignore=shutil.ignore_patterns("__pycache__"))


def list_package_files(root):
    paths = (path for name in PACKAGES for path in (root / name).rglob("*"))
    return {path.relative_to(root) for path in paths if path.is_file() and "__pycache__" not in path.parts}


def run_python(site_directory, *args):
    """Return the output of a Python process that imports eyecontact from `site_directory`."""
    environment = os.environ | {"PYTHONPATH": str(site_directory)}
    return subprocess.check_output([sys.executable, *args], cwd=site_directory, env=environment, text=True)


def read_python_example(markdown_name):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / markdown_name).read_text("utf-8"), re.DOTALL)
    return example


@pytest.fixture(scope="module")
def wheel_site(tmp_path_factory):
    """Return a directory into which the wheel is installed."""
    source_directory = tmp_path_factory.mktemp("source")
    copy_packages(source_directory)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source_directory)
    site_directory = tmp_path_factory.mktemp("site")
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--target", site_directory]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, source_directory], check=True, capture_output=True
    )
    return site_directory


@pytest.fixture(scope="module")
def lamps_site(tmp_path_factory):
    """Return a directory with a copy of the packages, to which the design page's example kind is added.

    Today's version of the example is `lamps`, and that of version 0.4.0 is `released_lamps`.
    """
    site_directory = tmp_path_factory.mktemp("site")
    copy_packages(site_directory / "eyecontact")
    kinds_directory = site_directory / "eyecontact/realtime/kinds"
    (kinds_directory / "lamps.py").write_text(read_python_example("docs/design.md"))
    shutil.copy(RELEASED_DIRECTORY / "lamps.py.txt", kinds_directory / "released_lamps.py")
    return site_directory


def test_wheel_contains_every_module_and_data_file(wheel_site):
    assert list_package_files(wheel_site / "eyecontact") == list_package_files(ROOT)


def test_wheel_runs_outside_checkout(wheel_site, simulated_participant, tmp_path):
    module_names = [
        ".".join(("eyecontact", *path.with_suffix("").parts)).removesuffix(".__init__")
        for path in list_package_files(ROOT)
        if path.suffix == ".py" and path.stem not in ("__main__", "pytorch") and "training" not in path.parts
    ]
    script = f"""
import importlib, sys
assert all(importlib.import_module(name).__file__.startswith({str(wheel_site)!r}) for name in {module_names!r})
sys.modules["eyecontact.tools.cli"].main()
"""
    image = simulated_participant.render_frame(create_fixation_pose(SCREEN_CENTER_PX))
    video_path = write_video(tmp_path / "clip.mp4", [image])
    assert "left_pupil" in run_python(wheel_site, "-c", script, "detect", "eyes", video_path)


def test_help_imports_no_library_but_click():
    script = """
import sys
initial_modules = set(sys.modules)
from eyecontact.tools.cli import main
for args in ([], *([name] for name in main.commands)):
    main([*args, "--help"], standalone_mode=False)
new_packages = {name.partition(".")[0] for name in sys.modules.keys() - initial_modules}
print(*new_packages - sys.stdlib_module_names, file=sys.stderr)
"""
    process = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True)
    assert set(process.stderr.split()) == {"click", "eyecontact"}


@pytest.mark.parametrize("kind", ["lamps", "released_lamps"])
def test_design_example_adds_kind_to_detect(lamps_site, kind, tmp_path):
    image = np.zeros((48, 64, 3), np.uint8)
    image[10:20, 30:50] = 255
    args = ["detect", kind, write_image(tmp_path / "lamp.png", image), "--draw", tmp_path / "drawn.png"]
    (lamp,) = json.loads(run_python(lamps_site, "-m", "eyecontact.tools.cli", *args))["objects"]
    assert lamp["box"] == [30, 10, 50, 20]
    assert (tmp_path / "drawn.png").exists()


@pytest.mark.parametrize("command", ["batch", "bench", "watch"])
def test_design_example_adds_kind_to_command(lamps_site, command):
    assert "lamps" in run_python(lamps_site, "-m", "eyecontact.tools.cli", command, "--help")


def test_readme_example_prints_gaze(fake_cameras, simulated_participant, profile_path, capsys):
    def create_image(read_count):
        if read_count > 20:
            raise KeyboardInterrupt
        return simulated_participant.render_frame(create_fixation_pose(SCREEN_CENTER_PX))

    fake_cameras.add_device(create_image=create_image, frame_rate_hz=10)
    ProfileStore().set_last_used_path(profile_path)
    with pytest.raises(KeyboardInterrupt):
        exec(read_python_example("README.md"))
    assert float(capsys.readouterr().out.split()[1]) == pytest.approx(SCREEN_CENTER_PX[0], abs=150)


def test_readme_example_is_limited_to_five_lines():
    assert len(read_python_example("README.md").splitlines()) <= 5
