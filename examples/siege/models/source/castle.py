"""The castle, whose front wall stands on the X axis, and its gate."""

from gltf import Mesh, Model, Pose
from motion import keyed

WALL = 4.5
HALF_WIDTH = 28
DEPTH = 38
HALF_GATE = 2.5


def tower(mesh: Mesh, x: float, z: float, radius: float, height: float) -> None:
    rings = [(0, 1.1), (height - 1.6, 1), (height - 1.2, 1.15), (height, 1.15)]
    mesh.lathe("stone", [(y, it * radius, it * radius) for y, it in rings], (x, 0, z), sides=10)
    mesh.lathe("slate", [(height, 1.3 * radius, 1.3 * radius), (height + 1.9 * radius, 0, 0)], (x, 0, z), sides=10)


def castle() -> Model:
    ground, mesh, it = Mesh(), Mesh(), Model()
    ground.box("earth", (0, -0.27, 20), (100, 0.5, 140))
    half = (HALF_WIDTH - HALF_GATE) / 2
    for side in (1, -1):
        mesh.box("stone", (side * (HALF_GATE + half), WALL / 2, -0.5), (2 * half, WALL, 4))
        mesh.box("stone", (side * HALF_WIDTH, WALL / 2, -DEPTH / 2), (3, WALL, DEPTH))
        for x in range(7, HALF_WIDTH - 2, 2):
            mesh.box("stone", (side * x, WALL + 0.5, 1.3), (1.1, 1, 0.4))
        for z in range(4, DEPTH - 2, 2):
            mesh.box("stone", (side * (HALF_WIDTH + 1.3), WALL + 0.5, -z), (0.4, 1, 1.1))
        # Stairs up to the wall's walk, from the yard.
        for stair in range(1, 16):
            mesh.box("stone", (side * (12 + stair * 0.55), stair * 0.15, -4), (0.55, stair * 0.3, 3))
        mesh.box("stone", (side * 22, WALL / 2, -4), (3, WALL, 3))
        tower(mesh, side * 4.4, 1.9, 1.6, 7.5)
        tower(mesh, side * (HALF_WIDTH + 1), 1, 3, 8)
        tower(mesh, side * HALF_WIDTH, -DEPTH, 3, 8)
        tower(mesh, side * 6, -DEPTH + 7, 2, 13)
    mesh.box("stone", (0, WALL - 0.35, -0.5), (2 * HALF_GATE, 0.7, 4))
    mesh.box("stone", (0, WALL / 2, -DEPTH), (2 * HALF_WIDTH, WALL, 3))
    mesh.box("stone", (0, 5, -DEPTH + 3), (12, 10, 8))
    mesh.lathe("slate", [(10, 6.4, 4.4), (15, 3, 0)], (0, 0, -DEPTH + 3), sides=4)
    mesh.box("wood", (0, 1.6, -DEPTH + 7), (2.4, 3.2, 0.2))
    it.part("ground", None, ground)
    it.part("castle", None, mesh)
    return it


def gate() -> Model:
    mesh, it = Mesh(), Model()
    it.joint("root", None, (0, 0, 0))
    for name, side in (("left_leaf", 1), ("right_leaf", -1)):
        leaf = it.joint(name, "root", (side * HALF_GATE / 2, 0, 0))
        for plank in range(5):
            mesh.box("wood", (side * (0.25 + 0.5 * plank), 1.9, 0), (0.47, 3.8, 0.16), leaf)
        for y in (0.7, 1.9, 3.1):
            mesh.box("steel", (side * HALF_GATE / 2, y, 0.09), (2.4, 0.18, 0.05), leaf)
    it.skin(mesh)
    it.clip("shut", 1, keyed((0, {"left_leaf": (0, 0, 0)}), (1, {})))
    it.clip("shake", 0.3, keyed((0, {}), (0.3, {"left_leaf": (-0.06, 0.04, 0), "right_leaf": (-0.04, -0.05, 0)}), (1, {})))
    down: Pose = {"left_leaf": (-1.57, -0.15, 0), "right_leaf": (-1.57, 0.25, 0)}
    it.clip("fall", 1.2, keyed((0, {}), (0.45, {"left_leaf": (-0.45, 0, 0), "right_leaf": (-0.25, 0, 0)}), (0.8, down), (1, down)))
    return it
