"""What the clips are made of."""

import math
from collections.abc import Callable

from gltf import ZERO, Pose, add


def wave(part: float) -> float:
    return math.sin(math.tau * part)


def keyed(*keys: tuple[float, Pose]) -> Callable[[float], Pose]:
    """Eases from each pose to the next. The first is at 0 and the last at 1."""
    names = list({name: None for _, pose in keys for name in pose})

    def pose_at(part: float) -> Pose:
        (start, old), (end, new) = next(pair for pair in zip(keys, keys[1:]) if part <= pair[1][0])
        way = (part - start) / (end - start)
        way *= way * (3 - 2 * way)
        return {name: add(add(ZERO, old.get(name, ZERO), 1 - way), new.get(name, ZERO), way) for name in names}

    return pose_at


def step(part: float, stride: float, stance: float, lift: float) -> tuple[float, float]:
    """How far ahead and how high a foot is. It goes back with the ground for `stance` of its cycle, which covers `stride`."""
    part %= 1
    reach = stride * stance / 2
    if part < stance:
        return (reach - stride * part, 0)
    swing = (part - stance) / (1 - stance)
    return (-reach * math.cos(math.pi * swing), lift * math.sin(math.pi * swing))


def leg(names: tuple[str, str, str], bone: float, ahead: float, below: float, bend: float = 1) -> Pose:
    """Puts a flat foot so far ahead of and below its hip, with two equal bones. The knee points forwards, or with -1 back."""
    way = math.atan2(ahead, below)
    fold = bend * math.acos(min(math.hypot(ahead, below) / (2 * bone), 1))
    return {names[0]: (-way - fold, 0, 0), names[1]: (2 * fold, 0, 0), names[2]: (way - fold, 0, 0)}
