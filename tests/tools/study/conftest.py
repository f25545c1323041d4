import pytest
from support.synthetic_study import write_study


@pytest.fixture
def recording_path(tmp_path):
    return write_study(tmp_path)
