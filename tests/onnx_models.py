"""Small models with random weights, written as `save_model` writes them but without PyTorch."""

import math

import numpy as np
from onnx import TensorProto, helper, numpy_helper

import snakery
from snakery.policies.onnx_file import FORMAT, About, with_about
from snakery.policies.views import options_as_data, options_from
from snakery.rules.observing.batch_view import BatchView


def network(shape, actions, hidden=8, seed=0):
    """The bytes of a plain ONNX file, from observations of this shape to logits."""
    random = np.random.default_rng(seed)
    sizes = {"first": (math.prod(shape), hidden), "second": (hidden, actions)}
    weights = [
        numpy_helper.from_array(random.normal(size=size).astype(np.float32), name)
        for name, size in sizes.items()
    ]
    nodes = [
        helper.make_node("Flatten", ["observations"], ["flat"]),
        helper.make_node("MatMul", ["flat", "first"], ["sums"]),
        helper.make_node("Sin", ["sums"], ["hidden"]),  # Any change of input changes the move.
        helper.make_node("MatMul", ["hidden", "second"], ["logits"]),
    ]
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *sides])]
        for name, sides in (("observations", shape), ("logits", [actions]))
    ]
    graph = helper.make_graph(nodes, "network", *ends, weights)
    opsets = [helper.make_opsetid("", 17)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()


def model(game, settings=None, hidden=8, seed=0, **options):
    """The bytes of a model's file, for a game with these settings and observation options."""
    board, options = snakery.make(game, 0, **(settings or {})), options_from(options)
    view = BatchView(board, options)
    about = About(FORMAT.version, game, options_as_data(options), (board.width, board.height))
    return with_about(network(view.shape, view.choices, hidden, seed), about)
