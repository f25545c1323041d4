import numpy as np
from eyecontact.engines import Model, open_engine
from eyecontact.engines.profiling import profile_engines


def test_profile_engines_counts_forward_passes_per_model():
    with profile_engines() as timings, open_engine(Model.from_shipped("eye_net"), "cpu") as engine:
        pixels = np.zeros(engine.input_shape, np.float32)
        engine.run(pixels)
        engine.run_many([pixels, pixels])
    assert list(timings) == ["eye_net"]
    assert timings["eye_net"].run_count == 3
    assert timings["eye_net"].elapsed_s > 0
    assert timings["eye_net"].device == "CPU"


def test_profile_engines_ignores_engine_opened_after_block():
    model = Model.from_shipped("eye_net")
    with profile_engines() as timings, open_engine(model, "cpu") as engine:
        engine.run(np.zeros(engine.input_shape, np.float32))
    with open_engine(model, "cpu") as engine:
        engine.run(np.zeros(engine.input_shape, np.float32))
    assert timings["eye_net"].run_count == 1
