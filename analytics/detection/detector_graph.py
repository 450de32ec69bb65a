"""Edits to an ONNX model that let it run at any size, and spare it work without changing a box."""

import runpy
from collections import defaultdict
from importlib.metadata import distribution
from typing import Any, NamedTuple

import numpy as np

from analytics.detection.detector_layouts import COCO_CLASS_COUNT, COCO_INDEX

_WANTED_CLASS_COUNT = max(COCO_INDEX.values()) + 1


class Edited(NamedTuple):
    content: bytes
    declared_shape: list[int]  # of the input as it was, with 0 where that was open
    class_count: int  # it scores so many of COCO's classes, from the first


def edited(content: bytes) -> Edited:
    # Only the file format is wanted. Importing the package around it takes half a second.
    schema = runpy.run_path(str(distribution("onnx").locate_file("onnx/onnx_ml_pb2.py")))
    model = schema["ModelProto"].FromString(content)
    graph = model.graph
    tensors: dict[str, Any] = defaultdict(schema["TensorProto"])  # empty for a computed one
    tensors |= {tensor.name: tensor for tensor in graph.initializer}
    picture = next(value for value in graph.input if value.name not in tensors)
    declared = [max(side.dim_value, 0) for side in picture.type.tensor_type.shape.dim]
    _open_size(graph, picture)
    # An old export also lists its weights as inputs, which fixes their shapes.
    is_pruned = len(graph.input) == 1 and _prune_classes(graph, tensors)
    class_count = _WANTED_CLASS_COUNT if is_pruned else COCO_CLASS_COUNT
    return Edited(model.SerializeToString(), declared, class_count)


def _open_size(graph: Any, picture: Any) -> None:
    for side, name in zip(picture.type.tensor_type.shape.dim[2:], "hw", strict=False):
        side.dim_param = name
    del graph.value_info[:]  # shapes that were inferred from the declared size
    for output in graph.output:
        output.type.tensor_type.ClearField("shape")


def _prune_classes(graph: Any, tensors: dict[str, Any]) -> bool:
    """Keep a YOLOX head from scoring cats and toasters. Returns whether it was one."""
    makers = {node.output[0]: node for node in graph.node}
    reshapes = [node for node in graph.node if node.op_type == "Reshape"]
    shapes, parameters = [tensors[node.input[1]] for node in reshapes], []
    for node in reshapes:  # each takes a level's boxes, objectness and classes, in that order
        for op_type, branch in (("Concat", 0), ("Sigmoid", -1), ("Conv", 0)):
            node = makers.get(node.input[branch])
            if node is None or node.op_type != op_type:
                return False
        parameters += [tensors[name] for name in node.input[1:]]
    before, after = (
        np.array([1, 5 + count, -1], "<i8").tobytes()
        for count in (COCO_CLASS_COUNT, _WANTED_CLASS_COUNT)
    )
    if not (
        reshapes
        and all(shape.raw_data == before for shape in shapes)
        and all(each.raw_data and each.dims[0] == COCO_CLASS_COUNT for each in parameters)
    ):
        return False
    for shape in shapes:
        shape.raw_data = after
    for tensor in parameters:
        row_bytes = len(tensor.raw_data) // COCO_CLASS_COUNT
        tensor.raw_data = tensor.raw_data[: _WANTED_CLASS_COUNT * row_bytes]
        tensor.dims[0] = _WANTED_CLASS_COUNT
    return True
