# RealSense D415, D435 or D455 under realsense2_camera, with alignment and sync on.
version: 1
cameras: /camera/camera
color_topic: color/image_raw
depth_topic: aligned_depth_to_color/image_raw
info_topic: aligned_depth_to_color/camera_info
depth_scale: 0.001
