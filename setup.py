"""The pip build. colcon uses CMakeLists.txt; the rest of the metadata is in pyproject.toml."""

from pathlib import Path

from setuptools import setup

SHARE = "share/graphcot_ros"
FOLDERS = (
    "action",
    "config",
    "config/cameras",
    "config/drivers",
    "config/language",
    "config/robots",
    "launch",
    "msg",
    "srv",
    "urdf",
    *map(str, Path().glob("weights/*")),
)

# The same layout as a colcon install. It carries the interface sources, compiled on first use.
setup(
    data_files=[
        (SHARE, ["package.xml", "CMakeLists.txt"]),
        *(
            (f"{SHARE}/{folder}", [str(path) for path in Path(folder).iterdir() if path.is_file()])
            for folder in FOLDERS
        ),
    ]
)
