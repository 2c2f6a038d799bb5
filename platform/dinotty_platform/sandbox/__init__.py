"""Starts a program in the system's own sandbox: bubblewrap on Linux, and Seatbelt on macOS.

`plan.py` says what the program may reach, and `entry.py` starts it so. `trial.py` tests on decoy
files that the system really keeps to a plan.
"""
