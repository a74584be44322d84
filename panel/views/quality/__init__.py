"""The pages about the agent's judgement and its cost: Review, Trials and Value."""
