"""Options to a plan: the checks, the settings of the stages, and `adaptive`'s choice."""
