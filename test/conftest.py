import pytest
from hypothesis import settings

from graphcot_ros.core.parameters import SceneGraphParameters
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.profile import load_profile

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "ros" in item.fixturenames:
            item.add_marker("live")


@pytest.fixture(scope="session")
def profile():
    return load_profile("fr3")


@pytest.fixture(scope="session")
def kinematics(profile):
    return Kinematics(profile)


@pytest.fixture(scope="session")
def models():
    from graphcot_ros.perception.models import Models

    return Models(SceneGraphParameters())


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    """No test sees, or changes, the objects that the developer has taught."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def ros():
    from graphcot_ros.standalone.interfaces import ensure_interfaces, has_ros

    if not has_ros():
        pytest.skip("ROS 2 is not available on this platform")
    ensure_interfaces()
