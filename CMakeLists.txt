cmake_minimum_required(VERSION 3.20)
project(graphcot_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB interfaces RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES geometry_msgs sensor_msgs std_msgs)

# `graphcot setup` builds the interfaces alone, for an installation made with pip.
if(NOT INTERFACES_ONLY)
  # rosidl has already installed a Python package of this name, so the sources go beside it.
  install(DIRECTORY graphcot_ros/ DESTINATION ${PYTHON_INSTALL_DIR}/${PROJECT_NAME}
    PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY config launch urdf weights DESTINATION share/${PROJECT_NAME}
    PATTERN __pycache__ EXCLUDE)

  # Executables name their interpreter, so `ros2 launch` needs no virtual environment active.
  set(GRAPHCOT_PYTHON "" CACHE FILEPATH "Python that has the dependencies; default: ./.venv")
  foreach(name calibration scene_graph planner policy controller recorder simulator gazebo player graphcot)
    set(module graphcot_ros.nodes.${name})
    if(name STREQUAL graphcot)
      set(module graphcot_ros.cli)
    endif()
    configure_file(scripts/executable.sh.in executables/${name} @ONLY)
    install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/executables/${name} DESTINATION lib/${PROJECT_NAME})
  endforeach()
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
