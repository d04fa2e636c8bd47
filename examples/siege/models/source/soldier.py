"""A person, with the gear of a swordsman and of an archer as rigid parts."""

import math

from gltf import Mesh, Model, Pose
from motion import keyed, leg, step, wave

SIDES = (("left", 1), ("right", -1))
BONE = 0.42
QUARTER = math.pi / 2
GUARD: Pose = {
    "left_upper_arm": (-0.25, 0, 0.12), "left_lower_arm": (-1.25, 0, 0),
    "right_upper_arm": (0.05, 0, -0.16), "right_lower_arm": (-1.0, 0, 0),
}


def body(model: Model) -> None:
    mesh = Mesh()
    model.joint("root", None, (0, 0, 0))
    hips = model.joint("hips", "root", (0, 0.95, 0))
    spine = model.joint("spine", "hips", (0, 1.08, 0))
    head = model.joint("head", "spine", (0, 1.54, 0))
    mesh.lathe("team", [(0.68, 0.25, 0.2), (1.02, 0.17, 0.125)], (0, 0, 0), hips, sides=8)
    mesh.lathe("leather", [(1.0, 0.18, 0.135), (1.08, 0.175, 0.13)], (0, 0, 0), hips, sides=8)
    mesh.lathe("team", [(1.05, 0.16, 0.12), (1.4, 0.23, 0.15), (1.5, 0.17, 0.1)], (0, 0, 0), spine, sides=8)
    mesh.lathe("skin", [(1.48, 0.055, 0.055), (1.56, 0.06, 0.07), (1.62, 0.1, 0.11), (1.76, 0.095, 0.1)], (0, 0, 0), head)
    for side, x in SIDES:
        upper = model.joint(f"{side}_upper_arm", "spine", (0.25 * x, 1.43, 0))
        lower = model.joint(f"{side}_lower_arm", f"{side}_upper_arm", (0.25 * x, 1.14, 0))
        hand = model.joint(f"{side}_hand", f"{side}_lower_arm", (0.25 * x, 0.87, 0))
        mesh.lathe("steel", [(1.33, 0.085, 0.095), (1.45, 0.09, 0.1), (1.51, 0.04, 0.05)], (0.25 * x, 0, 0), upper)
        mesh.lathe("team", [(1.12, 0.055, 0.055), (1.4, 0.068, 0.068)], (0.25 * x, 0, 0), upper)
        mesh.lathe("leather", [(0.9, 0.042, 0.042), (1.16, 0.058, 0.058)], (0.25 * x, 0, 0), lower)
        mesh.box("skin", (0.25 * x, 0.86, 0), (0.075, 0.1, 0.09), hand)
        thigh = model.joint(f"{side}_upper_leg", "hips", (0.1 * x, 0.08 + 2 * BONE, 0))
        shin = model.joint(f"{side}_lower_leg", f"{side}_upper_leg", (0.1 * x, 0.08 + BONE, 0))
        foot = model.joint(f"{side}_foot", f"{side}_lower_leg", (0.1 * x, 0.08, 0))
        mesh.lathe("fur", [(0.47, 0.068, 0.072), (0.92, 0.095, 0.1)], (0.1 * x, 0, 0), thigh)
        mesh.lathe("leather", [(0.07, 0.05, 0.055), (0.38, 0.072, 0.08), (0.52, 0.066, 0.07)], (0.1 * x, 0, 0), shin)
        mesh.box("leather", (0.1 * x, 0.045, 0.05), (0.105, 0.09, 0.25), foot)
    model.skin(mesh)


def gear(model: Model) -> None:
    helmet, hood, sword, shield, bow = (Mesh() for _ in range(5))
    helmet.lathe("steel", [(0.14, 0.155, 0.165), (0.17, 0.115, 0.125), (0.26, 0.09, 0.1), (0.34, 0, 0)], (0, 0, 0), sides=8)
    hood.lathe("team", [(-0.06, 0.17, 0.14), (0.04, 0.11, 0.1), (0.2, 0.125, 0.125), (0.33, 0, 0)], (0, 0, -0.035))
    sword.lathe("steel", [(0.08, 0.008, 0.035), (0.68, 0.008, 0.03), (0.8, 0, 0)], (0, 0, 0), turns=(QUARTER, 0, 0), sides=4)
    sword.box("wood", (0, 0, 0.07), (0.03, 0.22, 0.03))
    shield.lathe("team", [(0, 0.32, 0.32), (0.03, 0.32, 0.32), (0.07, 0.08, 0.08)], (0, -0.05, 0), turns=(math.pi, 0, 0), sides=10)
    shield.lathe("steel", [(0.06, 0.09, 0.09), (0.12, 0.03, 0.03)], (0, -0.05, 0), turns=(math.pi, 0, 0))
    for angle in (-0.56, -0.28, 0, 0.28, 0.56):
        bow.box("wood", (0, 1.1 * (1 - math.cos(angle)), 1.1 * math.sin(angle)), (0.03, 0.035, 0.33), turns=(-angle, 0, 0))
    bow.box("horn", (0, 0.25, 0), (0.008, 0.008, 1.42))
    for name, joint, mesh in (
        ("helmet", "head", helmet), ("hood", "head", hood), ("sword", "right_hand", sword),
        ("shield", "left_hand", shield), ("bow", "left_hand", bow),
    ):
        model.part(name, joint, mesh)


def legs(sink: float, feet: list[tuple[float, float]]) -> Pose:
    pose: Pose = {"+hips": (0, -sink, 0)}
    for (side, _), (ahead, high) in zip(SIDES, feet):
        pose |= leg((f"{side}_upper_leg", f"{side}_lower_leg", f"{side}_foot"), BONE, ahead, 2 * BONE - sink - high)
    return pose


def idle(part: float) -> Pose:
    breath = wave(2 * part)
    return GUARD | legs(0.03 + 0.006 * breath, [(0.1, 0), (-0.1, 0)]) | {"spine": (0.02 * breath, 0, 0), "head": (0, 0.35 * wave(part), 0)}


def gait(part: float, stride: float, stance: float, effort: float) -> Pose:
    swing = wave(part + 0.25)
    feet = [step(part + late, stride, stance, 0.1 + 0.16 * effort) for late in (0, 0.5)]
    return GUARD | legs(0.08 + 0.04 * effort + 0.02 * wave(2 * part + 0.2), feet) | {
        "spine": (0.06 + 0.2 * effort, 0.12 * swing, 0), "head": (-0.15 * effort, -0.1 * swing, 0),
        "right_upper_arm": (-(0.3 + 0.3 * effort) * swing, 0, -0.16), "left_upper_arm": (0.15 * swing - 0.25, 0, 0.12),
    }


def fall(way: float) -> list[tuple[float, Pose]]:
    """Onto its face, or with -1 its back."""
    buckled = GUARD | legs(0.3, [(0.1, 0), (-0.1, 0)]) | {"spine": (0.5 * way, 0.2, 0), "head": (0.4 * way, 0, 0)}
    lying: Pose = {
        "+hips": (0, -0.8, 0.55 * way), "hips": (1.55 * way, 0.3, 0), "head": (0, 0.8, 0),
        "left_upper_arm": (0, 0, 1.1), "right_upper_arm": (0, 1.5, -0.9), "left_lower_arm": (0, 0, 0.5),
        "left_upper_leg": (0, 0, 0.3), "right_upper_leg": (0, 0, -0.15), "left_foot": (0.8, 0, 0), "right_foot": (0.8, 0, 0),
    }
    return [(0, idle(0)), (0.35, buckled), (0.8, lying), (0.9, lying | {"+hips": (0, -0.77, 0.55 * way)}), (1, lying)]


def model() -> Model:
    it = Model()
    body(it)
    gear(it)
    it.clip("idle", 3, idle)
    it.clip("walk", 1, lambda part: gait(part, 1.2, 0.6, 0))
    it.clip("run", 2 / 3, lambda part: gait(part, 2.3, 0.35, 1))
    raised = GUARD | {"spine": (-0.15, -0.5, 0), "right_upper_arm": (-2.6, 0, -0.3), "right_lower_arm": (-1.1, 0, 0)}
    cut = GUARD | {"spine": (0.3, 0.5, 0), "right_upper_arm": (-1.0, 0, 0.1), "right_lower_arm": (-0.1, 0, 0), "right_hand": (0.9, 0, 0)}
    it.clip("slash", 0.8, keyed((0, GUARD), (0.38, raised), (0.55, cut), (1, GUARD)))
    drawn = GUARD | {"spine": (0, -0.7, 0), "right_upper_arm": (0.7, 0, -0.3), "right_lower_arm": (-1.9, 0, 0), "right_hand": (1.1, 0, 0)}
    lunge = cut | {"right_upper_arm": (-1.6, -0.4, 0), "right_hand": (1.45, 0, 0)}
    it.clip("stab", 0.8, keyed((0, GUARD), (0.38, drawn), (0.55, lunge), (1, GUARD)))
    aim: Pose = {
        "spine": (0.12, -1.0, 0), "head": (0.1, 1.0, 0), "left_upper_arm": (-1.4, 1.0, 0),
        "right_upper_arm": (-1.5, 1.3, 0), "right_lower_arm": (0, 0, 0.3),
    }
    full = aim | {"right_upper_arm": (-1.6, -0.6, 0), "right_lower_arm": (0, 0, 2.5)}
    it.clip("shoot", 1.6, keyed((0, GUARD), (0.2, aim), (0.55, full), (0.7, full), (0.76, full | {"right_lower_arm": (0, 0, 1.6)}), (1, GUARD)))
    it.clip("flinch", 0.4, keyed((0, {}), (0.25, {"spine": (-0.35, 0.2, 0), "head": (-0.4, 0, 0)}), (1, {})))
    it.clip("fall_forward", 1.1, keyed(*fall(1)))
    it.clip("fall_back", 1.1, keyed(*fall(-1)))
    return it
