uint32 task_id       # 0 if the instruction started no task
string kind          # understand, find, edge, decide, act, check, retry or result
string text
string cause         # the same in every language: a key of config/language/phrases.yaml, or empty
uint32[] node_ids
SceneEdge[<=1] edge  # the one edge that this step read
