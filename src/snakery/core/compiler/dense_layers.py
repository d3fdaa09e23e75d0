"""A network's arithmetic, written out for its exact shape as vector instructions.

Layers this small are too short for the compiler to vectorise, and loops over them cost as much as
the sums. The vectors are LLVM's own, of the one width that both NEON and SSE have.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from snakery.core.compiler.jit import primitive
from snakery.core.compiler.lowering import field_of

LANES = 4
VECTOR = ir.VectorType(ir.FloatType(), LANES)
CHAINS = 4
"""How many independent sums to interleave, so that no multiplication waits for the one before."""

# The sigmoid is 1/2 + GAIN x (x² + a)(x² + b) / ((x² + c)(x² + d)), a fit that is within 0.0001.
GAIN, ABOVE, BELOW, REACH = 0.01376462, (40.89969, 518.3511), (9.867401, 118.2669), 9.5


def padded(units: int) -> int:
    return -(-units // LANES) * LANES


def forward_pass(
    wired: Sequence[int], mostly_zero: Collection[int], layers: Sequence[tuple[int, str]]
) -> Any:
    """For kernels, `forward(weights, readings, activity)`, through layers of (units, activation).

    Each layer's weights are a row of biases and then a row for each input. The first takes the
    `wired` readings. Rows, and each layer's part of `activity`, are padded to whole vectors.
    """

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        weights, readings, activity = (
            field_of(builder, kind, array, "data")
            for kind, array in zip(signature.args, arguments, strict=True)
        )
        code = Vectors(builder)
        next_weight, next_output = code.walk(weights), code.walk(activity)
        inputs = [builder.load(cgutils.gep(builder, readings, index)) for index in wired]
        sparse = [place for place, index in enumerate(wired) if index in mostly_zero]
        for units, activation in layers:
            sums = code.weigh(inputs, sparse, next_weight, padded(units) // LANES)
            outputs = [getattr(code, activation)(total) for total in sums]
            for output in outputs:
                builder.store(output, next(next_output), align=4)
            inputs = [code.lane(outputs[unit // LANES], unit % LANES) for unit in range(units)]
            sparse = []
        return context.get_dummy_value()

    def forward(typing_context: Any, weights: Any, readings: Any, activity: Any) -> Any:
        return types.void(weights, readings, activity), lower

    def forward_in_python(weights: Any, readings: Any, activity: Any) -> None:
        x, weights = np.asarray(readings)[list(wired)], np.asarray(weights)
        for units, activation in layers:
            rows, weights = np.split(weights, [(1 + len(x)) * padded(units)])
            x = (np.append(1, x) @ rows.reshape(1 + len(x), -1))[:units]
            x = {"linear": x, "relu": x.clip(0), "sigmoid": 1 / (1 + np.exp(-x))}[activation]
            activity[:units], activity = x, activity[padded(units) :]

    return primitive(forward_in_python, forward)


def constant(value: float) -> Any:
    return VECTOR([float(value)] * LANES)


class Vectors:
    """This writes the vector instructions for a layer."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder

    def weigh(
        self, inputs: Sequence[Any], sparse: Collection[int], weights: Iterator[Any], width: int
    ) -> list[Any]:
        """The biases, plus each input times its row. A `sparse` input is skipped while it is 0."""
        builder = self.builder
        biases = [builder.load(next(weights), align=4) for _ in range(width)]
        starts = [biases, *([constant(0)] * width for _ in range((CHAINS - 1) // width))]
        chains = [[cgutils.alloca_once_value(builder, part) for part in start] for start in starts]
        for index, number in enumerate(inputs):
            row = [next(weights) for _ in range(width)]
            with self.unless_zero(number) if index in sparse else nullcontext():
                for weight, total in zip(row, chains[index % len(chains)], strict=True):
                    terms = builder.load(weight, align=4), self.spread(number), builder.load(total)
                    builder.store(self.multiply_add(*terms), total)
        sums = [list(map(builder.load, chain)) for chain in chains]
        while len(sums) > 1:
            sums.append(list(map(builder.fadd, sums.pop(0), sums.pop(0))))
        return sums[0]

    def unless_zero(self, number: Any) -> Any:
        bits = self.builder.bitcast(number, cgutils.int32_t)
        return cgutils.if_unlikely(self.builder, cgutils.is_not_null(self.builder, bits))

    def linear(self, x: Any) -> Any:
        return x

    def relu(self, x: Any) -> Any:
        return self.keep(x, ">", 0)

    def sigmoid(self, x: Any) -> Any:
        builder = self.builder
        x = self.keep(self.keep(x, ">", -REACH), "<", REACH)
        square = builder.fmul(x, x)
        above, below = (
            builder.fmul(*(builder.fadd(square, constant(term)) for term in terms))
            for terms in (ABOVE, BELOW)
        )
        slope = builder.fdiv(above, below)
        return self.multiply_add(builder.fmul(x, constant(GAIN)), slope, constant(0.5))

    def keep(self, x: Any, relation: str, bound: float) -> Any:
        holds = self.builder.fcmp_ordered(relation, x, constant(bound), flags=["nnan", "nsz"])
        return self.builder.select(holds, x, constant(bound), flags=["nnan", "nsz"])

    def multiply_add(self, *vectors: Any) -> Any:
        kind = ir.FunctionType(VECTOR, [VECTOR] * 3)
        function = cgutils.get_or_insert_function(self.builder.module, kind, "llvm.fmuladd.v4f32")
        return self.builder.call(function, vectors)

    def lane(self, vector: Any, index: int) -> Any:
        return self.builder.extract_element(vector, cgutils.int32_t(index))

    def spread(self, number: Any) -> Any:
        first = self.builder.insert_element(constant(0), number, cgutils.int32_t(0))
        return self.builder.shuffle_vector(
            first, first, ir.VectorType(cgutils.int32_t, LANES)(None)
        )

    def walk(self, floats: Any) -> Iterator[Any]:
        """The address of each vector in turn."""
        address = self.builder.bitcast(floats, VECTOR.as_pointer())
        while True:
            yield address
            address = cgutils.gep(self.builder, address, 1)
