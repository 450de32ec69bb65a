"""ONNX Runtime, kept quiet: no telemetry, no log and no spinning threads. Import it only here."""

import os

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
