"""The rules behind `verdicts.judge_sensors`."""
