"""What can be said of a strategy or a run: exploitability, convergence and regret."""
