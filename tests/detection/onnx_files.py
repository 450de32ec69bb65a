"""Tiny ONNX files, written field by field so that the tests need no ONNX package."""

import numpy as np


def constant_model(path, input_shape, output):
    """Gives `output` times the mean of the input's first channel."""
    nodes = [
        _node("ReduceMean", ["images"], "means", axes=range(2, len(input_shape))),
        _node("Gather", ["means", "first"], "mean", axis=1),
        _node("Reshape", ["mean", "ones"], "gain"),
        _node("Mul", ["values", "gain"], "output"),
    ]
    constants = [
        _tensor("first", np.zeros(1, np.int64)),
        _tensor("ones", np.ones(output.ndim, np.int64)),
        _tensor("values", output.astype(np.float32)),
    ]
    graph = _message(
        *((1, node) for node in nodes),
        (2, "tiny"),
        *((5, constant) for constant in constants),
        (11, _declared("images", input_shape)),
        (12, _declared("output", output.shape)),
    )
    path.write_bytes(_message((1, 7), (7, graph), (8, _message((2, 13)))))
    return path


def _node(operator, inputs, output, *, axis=None, axes=None):
    fields = [*((1, name) for name in inputs), (2, output), (4, operator)]
    if axis is not None:
        fields.append((5, _message((1, "axis"), (3, axis), (20, 2))))
    if axes is not None:
        fields.append((5, _message((1, "axes"), *((8, each) for each in axes), (20, 7))))
    return _message(*fields)


def _tensor(name, array):
    data_type = 1 if array.dtype == np.float32 else 7
    shape = ((1, side) for side in array.shape)
    return _message(*shape, (2, data_type), (8, name), (9, array.tobytes()))


def _declared(name, shape):
    sides = ((1, _message((2 if isinstance(side, str) else 1, side))) for side in shape)
    return _message((1, name), (2, _message((1, _message((1, 1), (2, _message(*sides)))))))


def _message(*fields):
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += _varint(number << 3) + _varint(value)
        else:
            data = value.encode() if isinstance(value, str) else value
            encoded += _varint(number << 3 | 2) + _varint(len(data)) + data
    return encoded


def _varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
