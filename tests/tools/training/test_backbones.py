import pytest

pytest.importorskip("torch", reason="needs the train extra")

from eyecontact.tools.training.backbones import fetch_backbone_weights
from eyecontact.tools.training.config import TrainingConfig


def test_fetch_backbone_weights_downloads_once(tmp_path, monkeypatch, caplog):
    cache = {}
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda name, _: cache.get(name))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda name, _: cache.setdefault(name, str(tmp_path)))
    caplog.set_level("INFO", "eyecontact")
    assert [fetch_backbone_weights(TrainingConfig.backbone) for _ in range(2)] == [tmp_path] * 2
    assert caplog.text.count("Downloading") == 1
