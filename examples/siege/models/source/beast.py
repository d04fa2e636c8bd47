"""A horned beast on four legs."""

import math

from gltf import Mesh, Model, Pose
from motion import keyed, leg, step, wave

BONE = 0.5
# Each leg's place, the way that its knee points, and how late it steps in a walk and in a trot.
LEGS = {
    "left_front": (0.42, 0.75, 1, 0.75, 0), "right_front": (-0.42, 0.75, 1, 0.25, 0.5),
    "left_hind": (0.38, -0.75, -1, 0, 0.5), "right_hind": (-0.38, -0.75, -1, 0.5, 0),
}
AHEAD = (math.pi / 2, 0, 0)


def body(model: Model) -> None:
    mesh = Mesh()
    model.joint("root", None, (0, 0, 0))
    hips = model.joint("hips", "root", (0, 1.35, 0))
    neck = model.joint("neck", "hips", (0, 1.5, 0.9))
    head = model.joint("head", "neck", (0, 1.45, 1.4))
    tail = model.joint("tail", "hips", (0, 1.55, -1.15))
    mesh.lathe("fur", [(-1.25, 0.25, 0.25), (-0.85, 0.55, 0.52), (0, 0.6, 0.6), (0.65, 0.7, 0.75), (1.1, 0.45, 0.5)], (0, 1.45, 0), hips, AHEAD, 8)
    mesh.lathe("team", [(-0.6, 0.6, 0.52), (0, 0.65, 0.58), (0.4, 0.71, 0.68)], (0, 1.53, 0), hips, AHEAD, 8)
    mesh.lathe("fur", [(0, 0.46, 0.52), (0.6, 0.32, 0.36)], (0, 1.48, 0.85), neck, AHEAD, 8)
    mesh.lathe("fur", [(-0.1, 0.34, 0.38), (0.35, 0.3, 0.3), (0.8, 0.17, 0.17)], (0, 1.45, 1.4), head, (1.95, 0, 0))
    mesh.box("steel", (0, 1.63, 1.75), (0.4, 0.07, 0.6), head, (0.6, 0, 0))
    mesh.lathe("fur", [(0, 0.09, 0.09), (0.8, 0.03, 0.03)], (0, 1.55, -1.15), tail, (-2.6, 0, 0))
    for x in (1.0, -1.0):
        mesh.lathe("horn", [(0, 0.11, 0.11), (0.45, 0.085, 0.085)], (0.22 * x, 1.66, 1.5), head, (0.2, 0, -1.2 * x))
        mesh.lathe("horn", [(-0.04, 0.09, 0.09), (0.65, 0, 0)], (0.61 * x, 1.82, 1.58), head, (1.05, 0, 0))
    for name, (x, z, *_) in LEGS.items():
        upper = model.joint(f"{name}_thigh", "hips", (x, 0.14 + 2 * BONE, z))
        lower = model.joint(f"{name}_shin", f"{name}_thigh", (x, 0.14 + BONE, z))
        foot = model.joint(f"{name}_foot", f"{name}_shin", (x, 0.14, z))
        mesh.lathe("fur", [(0.58, 0.15, 0.17), (1.35, 0.24, 0.34)], (x, 0, z), upper)
        mesh.lathe("fur", [(0.1, 0.12, 0.12), (0.68, 0.15, 0.16)], (x, 0, z), lower)
        mesh.lathe("horn", [(0, 0.17, 0.19), (0.17, 0.13, 0.13)], (x, 0, z), foot)
    model.skin(mesh)


def stance(part: float, sink: float, feet: list[tuple[float, float]]) -> Pose:
    pose: Pose = {"+hips": (0, -sink, 0), "neck": (0.05 * wave(2 * part), 0, 0), "tail": (0, 0, 0.4 * wave(part))}
    for (name, (_, _, bend, *_)), (ahead, high) in zip(LEGS.items(), feet):
        pose |= leg((f"{name}_thigh", f"{name}_shin", f"{name}_foot"), BONE, ahead, 2 * BONE - sink - high, bend)
    return pose


def idle(part: float) -> Pose:
    return stance(part, 0.05 + 0.012 * wave(2 * part), [(0, 0)] * 4)


def model() -> Model:
    it = Model()
    body(it)
    it.clip("idle", 3, idle)
    it.clip("walk", 1.2, lambda part: stance(part, 0.13, [step(part - own[3], 1.4, 0.65, 0.16) for own in LEGS.values()]))
    it.clip("run", 2 / 3, lambda part: stance(part, 0.2 + 0.03 * wave(2 * part), [step(part - own[4], 2.7, 0.4, 0.3) for own in LEGS.values()]))
    low: Pose = {"neck": (0.55, 0, 0), "head": (0.35, 0, 0)}
    it.clip("gore", 1, keyed((0, {}), (0.4, low), (0.55, {"neck": (-0.5, 0.2, 0), "head": (-0.4, 0, 0.3), "+neck": (0, 0, 0.2)}), (1, {})))
    it.clip("flinch", 0.4, keyed((0, {}), (0.25, {"neck": (-0.2, 0.35, 0)}), (1, {})))
    lying = idle(0) | {"+hips": (0.5, -0.72, 0), "hips": (0, 0, -1.5), "neck": (0.2, 0.3, 0)}
    it.clip("fall", 1.4, keyed((0, idle(0)), (0.4, stance(0, 0.45, [(0, 0)] * 4)), (0.85, lying), (1, lying)))
    return it
