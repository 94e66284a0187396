# What a node has consumed and made since its last journal, in order, for the recorder.
string[] topics
string[] types
uint32[] sizes
uint8[] data  # the serialised messages, one after another
