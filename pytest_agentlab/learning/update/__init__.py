"""`agentlab update`: bringing a learner's copy of a course up to date, with every answer kept."""
