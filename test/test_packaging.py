"""The two builds: colcon and pip."""

import os
import shutil
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def copy_of_sources(folder):
    ignored = shutil.ignore_patterns(".*", "build", "install", "log", "*.egg-info", "__pycache__")
    return shutil.copytree(ROOT, folder, ignore=ignored)


def test_a_wheel_carries_everything_that_a_checkout_has(tmp_path):
    source = copy_of_sources(tmp_path / "source")
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source]
    subprocess.run(command, check=True, capture_output=True, cwd=tmp_path)
    names = zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist()
    packed = {name.split("/share/graphcot_ros/")[-1] for name in names}
    for folder in ("graphcot_ros", "action", "config", "launch", "msg", "srv", "urdf", "weights"):
        files = {str(p.relative_to(source)) for p in (source / folder).rglob("*") if p.is_file()}
        assert files <= packed
    assert {"package.xml", "CMakeLists.txt"} <= packed


@pytest.fixture(scope="module")
def in_workspace(ros, tmp_path_factory):
    """Runs a command in a shell that has sourced a colcon build of the package."""
    workspace = tmp_path_factory.mktemp("workspace")
    copy_of_sources(workspace / "src" / "graphcot_ros")
    environment = dict(os.environ, PATH=f"{sys.prefix}/bin:{os.environ['PATH']}")
    environment.setdefault(
        "CMAKE_PREFIX_PATH", environment.setdefault("AMENT_PREFIX_PATH", sys.prefix)
    )
    command = [sys.executable, "-m", "colcon", "build", "--cmake-args"]
    command += [f"-DGRAPHCOT_PYTHON={sys.executable}", f"-DPython3_EXECUTABLE={sys.executable}"]
    built = subprocess.run(command, cwd=workspace, env=environment, capture_output=True, text=True)
    assert built.returncode == 0, built.stdout + built.stderr

    def run(line):
        shell = ["bash", "-c", f"source install/local_setup.bash && {line}"]
        return subprocess.run(shell, cwd=workspace, capture_output=True, text=True, timeout=120)

    return run


def test_colcon_installs_interfaces_and_executables_that_find_their_python(in_workspace):
    code = "from graphcot_ros import action, msg, srv; import rclpy.serialization as s; "
    code += "s.serialize_message(msg.SubGoal()); print(msg.__file__)"
    assert "/install/graphcot_ros/" in in_workspace(f"{sys.executable} -c '{code}'").stdout
    result = in_workspace("install/graphcot_ros/lib/graphcot_ros/graphcot up sede:=1")
    assert result.returncode == 2 and "did you mean 'seed'" in result.stderr


@pytest.mark.skipif(not find_spec("ros2launch"), reason="needs ros2 launch")
def test_ros2_launch_checks_its_arguments(in_workspace):
    result = in_workspace("ros2 launch graphcot_ros bringup.launch.py sede:=1")
    assert result.returncode == 1 and "did you mean 'seed'" in result.stdout + result.stderr


def test_the_parameter_docs_are_current():
    script = [sys.executable, ROOT / "scripts" / "parameter_docs.py"]
    assert subprocess.check_output(script) == (ROOT / "docs" / "parameters.md").read_bytes()
