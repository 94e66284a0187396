import pytest
from hypothesis import settings

from graphcot_ros.core.parameters import SIGLIP_MODEL
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.profile import load_profile

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def profile():
    return load_profile("fr3")


@pytest.fixture(scope="session")
def kinematics(profile):
    return Kinematics(profile)


@pytest.fixture(scope="session")
def namer():
    from graphcot_ros.perception.naming import Namer

    return Namer(SIGLIP_MODEL)


@pytest.fixture(scope="session")
def ros():
    from graphcot_ros.standalone.interfaces import ensure_interfaces, has_ros

    if not has_ros():
        pytest.skip("ROS 2 is not available on this platform")
    ensure_interfaces()
