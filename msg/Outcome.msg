# What came of an instruction: first the decision and, if that started a task, later its end.
string status        # planned, question, answer or refused
string reply
string cause         # of the reply, as in ReasoningStep
uint32 task_id
uint32[] targets
uint32[] candidates
Goal[] goals
bool finished        # this is the end of a task
bool success
