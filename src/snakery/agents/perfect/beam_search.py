"""A beam search for paths to an apple that do not cross themselves, guided by the cost to go."""

import math
from typing import Any

import numpy as np

from snakery.agents.perfect.cost_to_go import MIN_STEP_COST, ROOT, hole_life
from snakery.agents.perfect.memory import (
    NEVER,
    beam_of,
    graph_of,
    header_of,
    lanes_of,
    paths_of,
    times_of,
    weights_of,
)
from snakery.agents.perfect.path_scoring import keep_if_best
from snakery.core.compiler.jit import Words, kernel, wide

NONE = -1
CUTOFF = 2.0
"""A candidate is dropped once it costs CUTOFF x the board's side more than a finished path."""


@kernel
def beam_search(memory: Words, horizon: int) -> float:
    """Pass each path that reaches an apple to `keep_if_best`, and return the least cost of any."""
    header, beam = header_of(memory), beam_of(memory)
    first = beam.candidates[0]
    first.node, first.link, first.cost = ROOT, NONE, 0
    beam.visited[: header.set_size].fill(0)
    candidates, links, cheapest = 1, 0, float(NEVER)
    for time in range(horizon):
        if candidates == 0 or links + header.beam_width > len(beam.links):
            break
        children, cheapest = _expand(memory, time, candidates, cheapest)
        _sort(memory, children)
        candidates = _select(memory, time, children, links)
        links += candidates
    return cheapest


@kernel
def _expand(memory: Words, time: int, candidates: int, cheapest: float) -> tuple[int, float]:
    """Extend every candidate by each exit. Returns the number of children, and `cheapest`."""
    header, lanes, times = header_of(memory), lanes_of(memory), times_of(memory)
    graph, beam, weights = graph_of(memory), beam_of(memory), weights_of(memory)
    per_tick, size = math.exp(weights.log_hole), wide(header.set_size)
    count, faces_start = 0, len(graph.hug_value)
    for parent in range(candidates):
        candidate, own = beam.candidates[parent], (time % 2 * header.beam_width + parent) * size
        node = graph.nodes[candidate.node]
        for turn in range(2):
            after = graph.nodes[node.after[turn]]
            if after.to_go >= NEVER or _has(beam.visited, own, wide(after.cell)):
                continue
            hugged = np.float32(0)
            for move in range(4):
                beside = wide(lanes.beside[after.cell, move])
                on_path = np.float32(_has(beam.visited, own, beside))
                hugged += on_path * (np.float32(1) - graph.hug_value[beside])
            step_cost = graph.entry_cost[after.cell] - 2 * weights.hug * hugged
            cost = candidate.cost + max(MIN_STEP_COST, step_cost)

            passed = wide(lanes.exits[node.cell, 1 - turn])
            face = faces_start + lanes.new_face[node.cell, turn]
            own_loop = _has(beam.visited, own, face) & (times.opens[passed] <= after.meal)
            life = hole_life(lanes, times, node.cell, turn, after.meal) + own_loop * header.length
            cost += per_tick * life * (1 - _has(beam.visited, own, passed))

            estimate = cost + after.to_go
            if estimate > cheapest + CUTOFF * header.side:
                continue
            if times.apples[after.cell]:
                cheapest = min(cheapest, cost)
                _score_path(memory, candidate.link, wide(after.cell), time + 1)
            else:
                child = beam.children[np.uint64(count)]
                child.node, child.parent = node.after[turn], parent
                child.link, child.cost, child.estimate = candidate.link, cost, estimate
                count += 1
    return count, cheapest


@kernel
def _score_path(memory: Words, link: int, apple: int, steps: int) -> None:
    draft, links = paths_of(memory).draft, beam_of(memory).links
    draft[steps - 1] = apple
    for step in range(steps - 2, -1, -1):
        draft[step], link = links[link].cell, links[link].link
    keep_if_best(memory, steps)


@kernel
def _sort(memory: Words, count: int) -> None:
    """Bucket-sort the children by their estimates, into `count` linked lists."""
    beam = beam_of(memory)
    children, buckets = beam.children, beam.buckets
    low, high = float(NEVER), 0.0
    for index in range(count):
        low, high = min(low, children[index].estimate), max(high, children[index].estimate)
        buckets[index] = NONE
    scale = count / min(high - low + 1, CUTOFF * header_of(memory).side)
    for index in range(count - 1, -1, -1):
        child = children[np.uint64(index)]
        bucket = np.uint64(min((child.estimate - low) * scale, count - 1))
        ahead, behind = NONE, buckets[bucket]
        while behind != NONE and children[behind].estimate < child.estimate:
            ahead, behind = behind, children[behind].behind
        child.behind = behind
        if ahead == NONE:
            buckets[bucket] = index
        else:
            children[ahead].behind = index


@kernel
def _select(memory: Words, time: int, children: int, links: int) -> int:
    """Make the children with the lowest estimates the next candidates, and return their number."""
    header, beam, graph = header_of(memory), beam_of(memory), graph_of(memory)
    faces, size, faces_start = lanes_of(memory).faces, wide(header.set_size), len(graph.hug_value)
    width, per_node = wide(header.beam_width), header.per_node
    count = 0
    for bucket in range(children):
        index = beam.buckets[bucket]
        while index != NONE and count < width:
            child = beam.children[np.uint32(index)]
            node, index = graph.nodes[child.node], child.behind
            if node.candidates == per_node:
                continue
            node.candidates += 1
            candidate, step = beam.candidates[count], beam.links[links + count]
            step.cell, step.link = node.cell, child.link
            candidate.node, candidate.link, candidate.cost = child.node, links + count, child.cost

            inherited = np.uint64((time % 2 * width + child.parent) * size)
            own = ((time + 1) % 2 * width + count) * size
            for word in range(np.uint64(size)):
                beam.visited[np.uint64(own) + word] = beam.visited[inherited + word]
            _add(beam.visited, own, wide(node.cell))
            _add(beam.visited, own, faces_start + faces[node.cell, 0])
            _add(beam.visited, own, faces_start + faces[node.cell, 1])
            count += 1
    return count


@kernel
def _has(sets: Any, start: int, member: int) -> int:
    return wide(sets[np.uint64(start + (member >> 6))]) >> (member & 63) & 1


@kernel
def _add(sets: Any, start: int, member: int) -> None:
    sets[np.uint64(start + (member >> 6))] |= np.uint64(1 << (member & 63))
