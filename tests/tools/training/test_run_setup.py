import pytest

pytest.importorskip("torch", reason="needs the train extra")

from eyecontact.tools.training.run_setup import derive_checkpoint_path


def test_derive_checkpoint_path_depends_on_run_key(tmp_path):
    assert derive_checkpoint_path(tmp_path, "first", None) != derive_checkpoint_path(tmp_path, "second", None)


def test_derive_checkpoint_path_depends_on_initial_weights(tmp_path):
    weights_path = tmp_path / "weights.pt"
    weights_path.write_bytes(b"first")
    first_path = derive_checkpoint_path(tmp_path, "run", weights_path)
    weights_path.write_bytes(b"second")
    assert derive_checkpoint_path(tmp_path, "run", weights_path) != first_path


def test_derive_checkpoint_path_warns_only_of_other_runs(tmp_path, caplog):
    derive_checkpoint_path(tmp_path, "first", None).touch()
    derive_checkpoint_path(tmp_path, "first", None)
    assert not caplog.text
    derive_checkpoint_path(tmp_path, "second", None)
    assert "other labels or settings" in caplog.text
