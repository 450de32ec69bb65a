"""ONNX Runtime, kept quiet: no telemetry, no log and no spinning threads. Import it only here."""

import os
import runpy
from importlib.metadata import distribution

# Before it loads, or it stores a device identifier and reports each model to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime

from analytics.model.arrays import Floats

onnxruntime.disable_telemetry_events()  # builds that trace through Windows ignore the variable

_FATAL_ONLY = 4


class Network:
    """May be shared between threads. Its errors have no base class but `Exception`."""

    def __init__(self, content: bytes, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = _FATAL_ONLY
        self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name

    def run(self, batch: Floats) -> list[Floats]:
        return [np.asarray(output) for output in self._session.run(None, {self._input: batch})]


def with_open_size(content: bytes) -> tuple[bytes, list[int]]:
    """The model with any height and width allowed, and its input's shape, with 0 where open."""
    # Only the file format is wanted. Importing the package around it takes half a second.
    schema = runpy.run_path(str(distribution("onnx").locate_file("onnx/onnx_ml_pb2.py")))
    model = schema["ModelProto"].FromString(content)
    graph = model.graph
    weights = {tensor.name for tensor in graph.initializer}
    picture = next(value for value in graph.input if value.name not in weights)
    sides = picture.type.tensor_type.shape.dim
    declared = [max(side.dim_value, 0) for side in sides]
    for side, name in zip(sides[2:], ("height", "width"), strict=False):
        side.dim_param = name
    del graph.value_info[:]  # shapes that were inferred from the declared size
    for output in graph.output:
        output.type.tensor_type.ClearField("shape")
    return model.SerializeToString(), declared
