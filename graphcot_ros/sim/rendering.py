"""Turns the world's joint positions into RGB-D frames."""

import sys

import mujoco
import numpy as np

from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.core.geometry import Array, make_pose
from graphcot_ros.core.observation import RgbdFrame
from graphcot_ros.sim.camera import PINHOLE, SensorNoise
from graphcot_ros.sim.intruders import blind_to_glass
from graphcot_ros.sim.layout import Scene
from graphcot_ros.sim.model import CAMERA
from graphcot_ros.sim.mount import CAMERA_OPTICAL_FRAME


class RgbdRenderer:
    """It has its own copy of the state, so it may run beside the physics, on one thread."""

    def __init__(self, model: mujoco.MjModel, scene: Scene) -> None:
        self._model, self._data = model, mujoco.MjData(model)
        self._noise = SensorNoise(scene.seed)
        self._glass = scene.intruder if scene.variant == "glass" else None
        # Torch imports Triton if it can, and its LLVM crashes the process once Mesa's is loaded.
        sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
        try:
            self._gl = mujoco.GLContext(PINHOLE.width, PINHOLE.height)
            self._gl.make_current()
            self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_100)
        except (AttributeError, ImportError, RuntimeError, mujoco.FatalError) as error:
            raise GraphCotError(
                f"The simulated camera has no OpenGL ({error}): "
                "run `sudo apt install libegl1 libegl-mesa0 libopengl0 libgl1-mesa-dri`."
            ) from None
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        self._scene, self._options = mujoco.MjvScene(model, model.ngeom + 8), mujoco.MjvOption()
        self._camera = mujoco.MjvCamera()
        self._camera.type = mujoco.mjtCamera.mjCAMERA_FIXED
        self._camera.fixedcamid = model.camera(CAMERA).id

    def render(self, stamp: float, configuration: Array) -> RgbdFrame:
        model, data = self._model, self._data
        data.qpos[:], data.mocap_pos.flat = np.split(configuration, [model.nq])
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_camlight(model, data)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            model, data, self._options, None, self._camera, everything, self._scene
        )
        # One pass gives colour and depth; mujoco.Renderer would draw the scene twice.
        color = np.empty((PINHOLE.height, PINHOLE.width, 3), np.uint8)
        nearness = np.empty((PINHOLE.height, PINHOLE.width), np.float32)
        viewport = mujoco.MjrRect(0, 0, PINHOLE.width, PINHOLE.height)
        self._gl.make_current()
        mujoco.mjr_render(viewport, self._scene, self._context)
        mujoco.mjr_readPixels(color, nearness, viewport, self._context)
        near, far = (model.stat.extent * z for z in (model.vis.map.znear, model.vis.map.zfar))
        depth = near * far / (near + nearness[::-1] * (far - near))
        metres = self._noise.depth(depth) * np.float32(0.001)
        if self._glass:
            eye = data.camera(CAMERA)
            blind_to_glass(
                metres, self._glass, make_pose(eye.xpos, eye.xmat.reshape(3, 3) * (1, -1, -1))
            )
        return RgbdFrame(
            stamp, CAMERA_OPTICAL_FRAME, PINHOLE, self._noise.color(color[::-1]), metres
        )

    def close(self) -> None:
        self._gl.make_current()
        self._context.free()
        self._gl.free()
