"""Play by a person against a solution, with each choice graded."""
