calibration:
  ros__parameters:
    require_check: false
