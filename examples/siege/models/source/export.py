"""Writes the siege's models into the folder above: python3 export.py"""

from pathlib import Path

import beast
import castle
import soldier

for name, model in (("soldier", soldier.model()), ("beast", beast.model()), ("castle", castle.castle()), ("gate", castle.gate())):
    model.write(Path(__file__).parent.parent / f"{name}.glb")
