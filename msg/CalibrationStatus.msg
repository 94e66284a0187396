bool valid  # the controller moves the arm only while this is true
string message
string parent_frame
string camera_frame
bool checking
# Of the latest check.
CalibrationSample[] samples
float64[] residuals  # m, one for each sample
