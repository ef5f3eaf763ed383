"""Choosing what a layer of a model is put through: a formula's exercises if there is one, or else a short copy's."""

from __future__ import annotations

from dataclasses import replace

from largetensor.libraries.mxnet.models import layers_of_models, short_copies, stretches
from largetensor.libraries.mxnet.models import passes as layers
from largetensor.libraries.mxnet.models.exercises import Exercise
from largetensor.libraries.mxnet.models.nodes import Node
from largetensor.worker import diagnosis
from largetensor.worker.library import Unanswered


def _of_training(node: Node, seed: int) -> list[Exercise]:
    if not (exercises := layers_of_models.exercises_by_formula(node, node.real, seed)):
        return [short_copies.exercise_of(node, seed, is_training=True)]
    if small := stretches.control_of(node):
        for control in layers_of_models.exercises_by_formula(node, small, seed):
            if failure := layers.first_failure(control, seed):
                where = f"at a small size either, {small.largest.shape}"
                raise short_copies.NoAnswer(f"it does not match its formula {where}: {failure.message}")
    return exercises


def _differs_in_inference(node: Node, training: Exercise) -> bool:
    if node.op == "Pooling":  # oneDNN notes where each maximum was only if a gradient is to come
        return training.asks_the_library and bool(training.backward)
    return node.op in layers_of_models.DIFFER_IN_TRAINING and node.real.attribute("mode") != "always"


def exercises_of(node: Node, seed: int) -> list[Exercise] | str:
    """Or why it has none."""
    if node.op == "RNN":  # the dropout between its layers would make its answers random
        node = replace(node, real=replace(node.real, attributes=node.real.attributes | {"p": "0"}))
    try:
        exercises = _of_training(node, seed)
        if _differs_in_inference(node, exercises[0]):
            exercises = [replace(each, mode=f"training-{each.mode}".rstrip("-")) for each in exercises]
            exercises.insert(0, short_copies.exercise_of(node, seed, is_training=False))
    except short_copies.NoAnswer as reason:
        return str(reason)
    except Unanswered as unanswered:
        if "non-differentiable" in str(unanswered.error) and any(node.is_learned):  # it is for inference alone
            return exercises_of(replace(node, is_learned=(False,) * len(node.is_learned)), seed)
        return f"MXNet refuses it at a small size too: {diagnosis.from_error(unanswered.error).message}"
    return [replace(each, parameters=node.parameters) for each in exercises]
