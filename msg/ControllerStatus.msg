uint32 stop_epoch   # raised by every stop; horizons of an earlier epoch are dropped
string stop_reason  # set from a stop until /graphcot/resume
string waiting_for
string uncalibrated # what is waited for, if that is the calibration
bool checking       # the calibration check has the arm
Hold hold
