"""Every file reader on corrupted files. EYECONTACT_FUZZ sets the number of cases per reader."""

import os
import random
import shutil

import pytest
from eyecontact.engines.common.errors import EyecontactError
from support.fuzz_targets import FUZZ_TARGETS
from support.fuzzing import corrupt_content

CASE_COUNT = int(os.environ.get("EYECONTACT_FUZZ", 30))


def check_corrupted_file(directory, paths, use_files, seed):
    """Corrupt one of `paths`, and assert that it is usable or raises an error that names it, and is not modified."""
    rng = random.Random(seed)
    path = rng.choice(paths)
    original_content = path.read_bytes()
    corrupted_content = corrupt_content(original_content, path.suffix, rng)
    path.write_bytes(corrupted_content)
    try:
        use_files()
    except Exception as error:
        error.add_note(f"Content of {path.name} with seed {seed}: {corrupted_content[:2000]}")
        if not isinstance(error, EyecontactError) or str(directory) not in str(error):
            raise
    finally:
        final_content = path.read_bytes()
        path.write_bytes(original_content)
        shutil.rmtree(directory / "out", ignore_errors=True)
    assert final_content == corrupted_content


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("target_name", FUZZ_TARGETS)
def test_corrupted_file_is_usable_or_rejected_by_name(target_name, tmp_path, profile):
    paths, use_files = FUZZ_TARGETS[target_name](tmp_path, profile)
    use_files()
    for seed in range(CASE_COUNT):
        check_corrupted_file(tmp_path, paths, use_files, seed)
