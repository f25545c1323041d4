import numpy as np
import pytest
from eyecontact.engines import Model, open_engine
from eyecontact.engines.tensorrt.turing_workaround import replace_matrix_products
from support.fake_gpu import run_test_input


@pytest.mark.parametrize("model", Model.list_shipped(), ids=lambda model: model.directory.name)
def test_replace_matrix_products_preserves_outputs(model, tmp_path):
    (tmp_path / "model.onnx").write_bytes(replace_matrix_products(model.read_onnx()))
    with open_engine(Model(tmp_path), "cpu") as engine, open_engine(model, "cpu") as reference:
        for actual, expected in zip(run_test_input(engine), run_test_input(reference), strict=True):
            np.testing.assert_allclose(actual, expected, atol=1e-3)
