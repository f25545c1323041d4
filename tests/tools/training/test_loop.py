"""The training loop on a linear model, with a clock that advances by one second per reading."""

import itertools
from types import SimpleNamespace

import pytest

pytest.importorskip("torch", reason="needs the train extra")

import torch
from eyecontact.tools.training import loop


@pytest.fixture
def recipe(monkeypatch):
    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=itertools.count().__next__))
    monkeypatch.setattr(loop, "CHECKPOINT_INTERVAL_RANGE_S", (2, 2))
    return loop.Recipe(
        network=torch.nn.Conv2d(1, 1, 1),
        sample_batch=lambda _: {"pixels": torch.ones(2, 1, 1, 1)},
        compute_losses=lambda output, _: {"squared_output": output.square().mean()},
        validate=lambda _: {},
        input_shape=(1, 1, 1, 1),
        output_names=("output",),
        learning_rate=0.1,
    )


def test_train_network_stops_at_time_budget(recipe, tmp_path):
    assert loop.train_network(recipe, 0.1, tmp_path / "checkpoint.pt") == {"examples": 12}


def test_train_network_mines_once_per_fraction(recipe, tmp_path):
    events = []
    recipe.mine_hard_examples = lambda _: events.append("mined")
    recipe.mining_fractions = (0.3, 0.6)
    loop.train_network(recipe, 0.1, tmp_path / "checkpoint.pt", on_step=lambda elapsed_s, _: events.append(elapsed_s))
    assert events == [1, 2, "mined", 3, 4, "mined", 5, 6]


def test_train_network_skips_nonfinite_gradients(recipe, tmp_path):
    initial_weight = recipe.network.weight.item()
    recipe.sample_batch = lambda _: {"pixels": torch.full((2, 1, 1, 1), torch.nan)}
    loop.train_network(recipe, 0.1, tmp_path / "checkpoint.pt")
    assert recipe.network.weight.item() == initial_weight
