"""Print constraints that hold each dependency at its oldest allowed version."""

import tomllib
from itertools import chain
from pathlib import Path

settings = Path(__file__).parents[1] / "pyproject.toml"
project = tomllib.loads(settings.read_text("utf-8"))["project"]
extras = project["optional-dependencies"]
del extras["dev"]
for need in chain(project["dependencies"], *extras.values()):
    if ">=" in need:
        print(need.replace(">=", "=="))
