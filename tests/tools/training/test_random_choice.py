import numpy as np
import pytest
from eyecontact.tools.training.random_choice import choose_from_groups, choose_item


def test_choose_item_returns_each_original_object():
    rng = np.random.default_rng(0)
    items = [(1, 2), (3, 4), (5, 6)]
    assert {id(choose_item(rng, items)) for _ in range(50)} == set(map(id, items))


def test_choose_from_groups_ignores_group_sizes():
    rng = np.random.default_rng(0)
    groups = [(0.8, [1]), (0.2, [0] * 100)]
    assert np.mean([choose_from_groups(rng, groups) for _ in range(2000)]) == pytest.approx(0.8, abs=0.03)
