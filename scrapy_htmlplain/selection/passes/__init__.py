"""The passes that mend the model's choice of blocks. `decision.py` lists them in order."""
