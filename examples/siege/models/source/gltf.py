"""Low-polygon models as binary glTF. Lengths are metres, Y is up, and a model faces +Z."""

import json
import math
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Vector = tuple[float, float, float]
# A ring about the Y axis: its height, and its radii along X and Z.
Ring = tuple[float, float, float]
# For each joint, its turns about X, Y and Z in radians. A name that starts with `+` has its offset from rest.
Pose = dict[str, Vector]

ZERO: Vector = (0, 0, 0)
FRAMES_PER_SECOND = 30
# Linear colours, and how metallic each is. A renderer may tint `team`.
MATERIALS: dict[str, tuple[Vector, float]] = {
    "team": ((0.8, 0.8, 0.8), 0),
    "skin": ((0.52, 0.29, 0.17), 0),
    "leather": ((0.09, 0.05, 0.03), 0),
    "steel": ((0.62, 0.64, 0.68), 0.7),
    "wood": ((0.22, 0.12, 0.05), 0),
    "fur": ((0.13, 0.09, 0.07), 0),
    "horn": ((0.75, 0.68, 0.5), 0),
    "stone": ((0.36, 0.33, 0.29), 0),
    "slate": ((0.08, 0.1, 0.16), 0),
    "earth": ((0.2, 0.19, 0.07), 0),
}


def add(a: Vector, b: Vector, times: float = 1) -> Vector:
    return (a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2])


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def quaternion(turns: Vector) -> tuple[float, float, float, float]:
    """The turn about X, then Z, then Y."""
    (sx, cx), (sy, cy), (sz, cz) = ((math.sin(it / 2), math.cos(it / 2)) for it in turns)
    x, y, z, w = cz * sx, sz * sx, sz * cx, cz * cx
    return (cy * x + sy * z, cy * y + sy * w, cy * z - sy * x, cy * w - sy * y)


def turned(point: Vector, turns: Vector) -> Vector:
    x, y, z, w = quaternion(turns)
    twice = add(ZERO, cross((x, y, z), point), 2)
    return add(add(point, twice, w), cross((x, y, z), twice))


@dataclass
class Mesh:
    """Flat faces by material. Each corner has a place and the index of its one joint."""

    faces: dict[str, list[tuple[list[Vector], int]]] = field(default_factory=dict)

    def lathe(self, material: str, rings: Sequence[Ring], at: Vector, joint: int = 0, turns: Vector = ZERO, sides: int = 6) -> None:
        """A closed solid through rings that go upwards. Four sides make a box, whose half sizes are the radii."""
        reach = math.sqrt(2) if sides == 4 else 1
        angles = [math.tau * (side + 0.5) / sides for side in range(sides)]
        loops = [[add(at, turned((reach * x * math.sin(it), y, reach * z * math.cos(it)), turns)) for it in angles] for y, x, z in rings]
        faces = [loops[0][::-1], loops[-1]]
        for low, high in zip(loops, loops[1:]):
            faces += [[low[side - 1], low[side], high[side], high[side - 1]] for side in range(sides)]
        self.faces.setdefault(material, []).extend((face, joint) for face in faces)

    def box(self, material: str, at: Vector, size: Vector, joint: int = 0, turns: Vector = ZERO) -> None:
        self.lathe(material, [(y * size[1] / 2, size[0] / 2, size[2] / 2) for y in (-1, 1)], at, joint, turns, 4)


class Model:
    def __init__(self) -> None:
        self.file: dict[str, Any] = {key: [] for key in ("nodes", "meshes", "materials", "accessors", "bufferViews", "animations")}
        self.data = bytearray()
        self.places: dict[str, Vector] = {}
        self.roots: list[int] = []

    def index(self, name: str) -> int:
        return [node["name"] for node in self.file["nodes"]].index(name)

    def node(self, name: str, parent: str | None, **more: Any) -> None:
        nodes = self.file["nodes"]
        (nodes[self.index(parent)].setdefault("children", []) if parent else self.roots).append(len(nodes))
        nodes.append({"name": name, **more})

    def joint(self, name: str, parent: str | None, place: Vector) -> int:
        """Joints come before all other nodes. `place` is in model space."""
        self.places[name] = place
        self.node(name, parent, translation=[round(it, 4) for it in add(place, self.places[parent] if parent else ZERO, -1)])
        return len(self.places) - 1

    def accessor(self, rows: Sequence[Sequence[float]], code: str = "f") -> int:
        width = len(rows[0])
        # Rounding keeps the last bits of a platform's trigonometry out of the file.
        data = struct.pack(f"<{len(rows) * width}{code}", *(round(it, 5) + 0 for row in rows for it in row))
        columns = [struct.unpack(f"<{len(rows) * width}{code}", data)[at::width] for at in range(width)]
        self.file["bufferViews"].append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)})
        self.data += data + bytes(-len(data) % 4)
        self.file["accessors"].append({
            "bufferView": len(self.file["bufferViews"]) - 1,
            "componentType": {"f": 5126, "H": 5123, "B": 5121}[code],
            "type": {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[width],
            "count": len(rows),
            **({"min": list(map(min, columns)), "max": list(map(max, columns))} if width in (1, 3) else {}),
        })
        return len(self.file["accessors"]) - 1

    def material(self, name: str) -> int:
        materials, (color, metal) = self.file["materials"], MATERIALS[name]
        own = {"name": name, "pbrMetallicRoughness": {"baseColorFactor": [*color, 1], "metallicFactor": metal, "roughnessFactor": 0.7}}
        materials += [] if own in materials else [own]
        return int(materials.index(own))

    def mesh(self, mesh: Mesh, is_skinned: bool) -> int:
        primitives = []
        for material, faces in mesh.faces.items():
            corners: list[tuple[Vector, Vector, int]] = []
            indices: list[list[int]] = []
            for face, joint in faces:
                normal = cross(add(face[2], face[0], -1), add(face[-1], face[1], -1))
                if (size := math.hypot(*normal)) > 1e-9:
                    indices += [[len(corners) + it] for at in range(2, len(face)) for it in (0, at - 1, at)]
                    corners += [(point, add(ZERO, normal, 1 / size), joint) for point in face]
            attributes = {"POSITION": self.accessor([it[0] for it in corners]), "NORMAL": self.accessor([it[1] for it in corners])}
            if is_skinned:
                attributes["JOINTS_0"] = self.accessor([(it[2], 0, 0, 0) for it in corners], "B")
                attributes["WEIGHTS_0"] = self.accessor([(1, 0, 0, 0)] * len(corners))
            primitives.append({"attributes": attributes, "indices": self.accessor(indices, "H"), "material": self.material(material)})
        self.file["meshes"].append({"primitives": primitives})
        return len(self.file["meshes"]) - 1

    def skin(self, mesh: Mesh) -> None:
        binds = [(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1) for x, y, z in self.places.values()]
        self.file["skins"] = [{"joints": list(range(len(binds))), "inverseBindMatrices": self.accessor(binds)}]
        self.node("body", None, mesh=self.mesh(mesh, True), skin=0)

    def part(self, name: str, joint: str | None, mesh: Mesh) -> None:
        """A rigid mesh, in its joint's space."""
        self.node(name, joint, mesh=self.mesh(mesh, False))

    def clip(self, name: str, seconds: float, pose_at: Callable[[float], Pose]) -> None:
        """`pose_at` takes the part of the clip, from 0 to 1."""
        frames = round(seconds * FRAMES_PER_SECOND)
        poses = [pose_at(frame / frames) for frame in range(frames + 1)]
        times = self.accessor([[frame / FRAMES_PER_SECOND] for frame in range(frames + 1)])
        samplers: list[Any] = []
        channels = []
        for key in poses[0]:
            node, is_offset = self.index(key.lstrip("+")), key.startswith("+")
            rest = self.file["nodes"][node]["translation"]
            values = [add(rest, pose[key]) if is_offset else quaternion(pose[key]) for pose in poses]
            channels.append({"sampler": len(samplers), "target": {"node": node, "path": "translation" if is_offset else "rotation"}})
            samplers.append({"input": times, "output": self.accessor(values)})
        self.file["animations"].append({"name": name, "samplers": samplers, "channels": channels})

    def write(self, path: Path) -> None:
        whole = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": self.roots}], "buffers": [{"byteLength": len(self.data)}]}
        text = json.dumps(whole | {key: it for key, it in self.file.items() if it}, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN") + self.data
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
