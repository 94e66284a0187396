# One call of a stage, with what it was given. docs/recording.md lists the methods.
uint64 number  # from 0 at the node's start; a gap means that calls were lost
string method
float64 now    # s, on the node's monotonic clock
string text
float64[] values
