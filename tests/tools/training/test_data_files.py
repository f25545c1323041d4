import numpy as np
import pytest
from eyecontact.tools.training.data_files import is_held_out
from hypothesis import given
from hypothesis import strategies as st


@given(st.integers(0, 999))
def test_is_held_out_keeps_muct_person_in_one_split(person_number):
    assert is_held_out(f"i{person_number:03d}qa-fn.webp") == is_held_out(f"i{person_number:03d}rb-fg.webp")


def test_is_held_out_selects_five_percent():
    assert np.mean([is_held_out(f"{index}.webp") for index in range(4000)]) == pytest.approx(0.05, abs=0.01)
