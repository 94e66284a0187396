"""From queries to goals, questions and answers, over the turns of a conversation."""
